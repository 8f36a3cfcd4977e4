package dev.kernlift.internal.executor;

import dev.kernlift.internal.bytecode.Instruction;
import dev.kernlift.internal.bytecode.Member;
import dev.kernlift.internal.bytecode.MethodCode;
import dev.kernlift.internal.bytecode.Opcodes;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Recognises code that waits for another thread: a call that blocks, or a loop that only a change in an atomic or a
 * volatile field can end. A loop that retries a compare-and-set does not count, since it ends on any number of threads.
 */
final class Waits {
    private static final List<String> BLOCKING = List.of("await", "awaitUninterruptibly", "awaitAdvance",
            "awaitAdvanceInterruptibly", "arriveAndAwaitAdvance", "acquire", "acquireUninterruptibly", "exchange",
            "take");
    private static final List<String> POLLING = List.of("get", "getAcquire", "getOpaque", "intValue", "longValue");

    /** Who may end a wait, from the fewest to the most. */
    enum For {
        /** There is no wait. */
        NOBODY,
        /** It watches only volatile fields of the kernel that the code never assigns. */
        HOST,
        /** Another work item may too. */
        ANYONE;

        For or(For other) {
            return compareTo(other) > 0 ? this : other;
        }
    }

    private final Predicate<Field> isHostsFlag;
    /** By their signatures, the methods that poll and give a result, such as {@code boolean isReady()}. */
    private final Map<String, For> pollers = new HashMap<>();

    private Waits(Predicate<Field> isHostsFlag) {
        this.isHostsFlag = isHostsFlag;
    }

    static For in(List<MethodCode> methods, Predicate<Field> isHostsFlag) {
        Waits waits = new Waits(isHostsFlag);
        For found = For.NOBODY;
        // Callees were found after their callers.
        for (int index = methods.size() - 1; index >= 0; index--) {
            found = found.or(waits.in(methods.get(index)));
        }
        return found;
    }

    private For in(MethodCode method) {
        Map<Integer, Integer> loopEnds = new HashMap<>();
        for (int number = 0; number < method.instructions.size(); number++) {
            Instruction instruction = method.instructions.get(number);
            if (blocks(instruction)) {
                return For.ANYONE;
            }
            For polled = method.name.valueSlots() > 0 ? polls(method, number) : For.NOBODY;
            if (polled != For.NOBODY) {
                pollers.merge(method.name.signature(), polled, For::or);
            }
            for (int target : instruction.successors()) {
                if (target <= instruction.at) {
                    loopEnds.put(target, instruction.end());
                }
            }
        }
        For found = For.NOBODY;
        for (Map.Entry<Integer, Integer> loop : loopEnds.entrySet()) {
            found = found.or(spins(method, loop.getKey(), loop.getValue()));
        }
        return found;
    }

    /** The code between two offsets spins if each branch that leaves it follows a poll, and at least one does. */
    private For spins(MethodCode method, int begin, int end) {
        For polled = For.NOBODY;
        For endedBy = For.NOBODY;
        for (int number = 0; number < method.instructions.size(); number++) {
            Instruction instruction = method.instructions.get(number);
            if (instruction.at < begin || instruction.at >= end) {
                continue;
            }
            if (instruction.isCall() && isCompareAndSet(instruction.member.name)) {
                return For.NOBODY;
            }
            polled = polled.or(polls(method, number));
            if (instruction.successors().length > 1) {
                // A break or a return stands directly after its branch.
                if (leaves(instruction, begin, end) || leaves(method.instructions.get(number + 1), begin, end)) {
                    if (polled == For.NOBODY) {
                        return For.NOBODY;
                    }
                    endedBy = endedBy.or(polled);
                }
                polled = For.NOBODY;
            }
        }
        return endedBy;
    }

    private static boolean leaves(Instruction instruction, int begin, int end) {
        int[] targets = instruction.successors();
        for (int target : targets) {
            if (target < begin || target >= end) {
                return true;
            }
        }
        return targets.length == 0;
    }

    private For polls(MethodCode method, int number) {
        Instruction instruction = method.instructions.get(number);
        Member member = instruction.member;
        if (instruction.opcode == Opcodes.GETFIELD || instruction.opcode == Opcodes.GETSTATIC) {
            Field field = method.fieldOf(instruction);
            boolean isVolatile = field != null && Modifier.isVolatile(field.getModifiers());
            return !isVolatile ? For.NOBODY : isHostsFlag.test(field) ? For.HOST : For.ANYONE;
        }
        if (!instruction.isCall() || member.owner == null) {
            return For.NOBODY;
        }
        boolean readsAtomic = member.owner.startsWith("java/util/concurrent/atomic/") && POLLING.contains(member.name)
                || "atomicGet".equals(member.name)
                || "atomicAdd".equals(member.name) && method.instructions.get(number - 1).opcode == Opcodes.ICONST_0;
        return readsAtomic ? For.ANYONE : pollers.getOrDefault(member.signature(), For.NOBODY);
    }

    private static boolean blocks(Instruction instruction) {
        return instruction.isVirtualCall() && ("wait".equals(instruction.member.name)
                || instruction.member.owner.startsWith("java/util/concurrent/")
                        && BLOCKING.contains(instruction.member.name));
    }

    private static boolean isCompareAndSet(String name) {
        return name.contains("ompareAnd") || "atomicCmpXchg".equals(name);
    }
}
