package dev.kernlift.internal.executor;

import dev.kernlift.internal.bytecode.Instruction;
import dev.kernlift.internal.bytecode.Member;
import dev.kernlift.internal.bytecode.MethodCode;
import dev.kernlift.internal.bytecode.Opcodes;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Recognises code that waits for another thread: a call that blocks, or a loop that only a change in an atomic or a
 * volatile field can end. A loop that retries a compare-and-set does not count, since it ends on any number of threads.
 */
final class Waits {
    private static final List<String> BLOCKING = List.of("await", "awaitUninterruptibly", "awaitAdvance",
            "awaitAdvanceInterruptibly", "arriveAndAwaitAdvance", "acquire", "acquireUninterruptibly", "exchange",
            "take");
    private static final List<String> POLLING = List.of("get", "getAcquire", "getOpaque", "intValue", "longValue");

    /** The signatures of the methods that poll and give a result, such as {@code boolean isReady()}. */
    private final Set<String> pollers = new HashSet<>();

    private Waits() {
    }

    static boolean occurIn(List<MethodCode> methods) {
        Waits waits = new Waits();
        // Callees were found after their callers.
        for (int index = methods.size() - 1; index >= 0; index--) {
            if (waits.occurIn(methods.get(index))) {
                return true;
            }
        }
        return false;
    }

    private boolean occurIn(MethodCode method) {
        Map<Integer, Integer> loopEnds = new HashMap<>();
        for (int number = 0; number < method.instructions.size(); number++) {
            Instruction instruction = method.instructions.get(number);
            if (blocks(instruction)) {
                return true;
            }
            if (method.name.valueSlots() > 0 && polls(method, number)) {
                pollers.add(method.name.signature());
            }
            for (int target : instruction.successors()) {
                if (target <= instruction.at) {
                    loopEnds.put(target, instruction.end());
                }
            }
        }
        for (Map.Entry<Integer, Integer> loop : loopEnds.entrySet()) {
            if (spins(method, loop.getKey(), loop.getValue())) {
                return true;
            }
        }
        return false;
    }

    /** Whether each branch that leaves the code between two offsets follows a poll, and at least one does. */
    private boolean spins(MethodCode method, int begin, int end) {
        boolean hasPolled = false;
        boolean endsOnPoll = false;
        for (int number = 0; number < method.instructions.size(); number++) {
            Instruction instruction = method.instructions.get(number);
            if (instruction.at < begin || instruction.at >= end) {
                continue;
            }
            if (instruction.isCall() && isCompareAndSet(instruction.member.name)) {
                return false;
            }
            hasPolled |= polls(method, number);
            if (instruction.successors().length > 1) {
                // A break or a return stands directly after its branch.
                if (leaves(instruction, begin, end) || leaves(method.instructions.get(number + 1), begin, end)) {
                    if (!hasPolled) {
                        return false;
                    }
                    endsOnPoll = true;
                }
                hasPolled = false;
            }
        }
        return endsOnPoll;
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

    private boolean polls(MethodCode method, int number) {
        Instruction instruction = method.instructions.get(number);
        Member member = instruction.member;
        if (instruction.opcode == Opcodes.GETFIELD || instruction.opcode == Opcodes.GETSTATIC) {
            Field field = method.fieldOf(instruction);
            return field != null && Modifier.isVolatile(field.getModifiers());
        }
        if (!instruction.isCall() || member.owner == null) {
            return false;
        }
        return member.owner.startsWith("java/util/concurrent/atomic/") && POLLING.contains(member.name)
                || "atomicGet".equals(member.name) || pollers.contains(member.signature())
                || "atomicAdd".equals(member.name)
                        && method.instructions.get(number - 1).opcode == Opcodes.ICONST_0;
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
