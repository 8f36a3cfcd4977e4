package dev.kernlift.internal.executor;

import dev.kernlift.internal.bytecode.Instruction;
import dev.kernlift.internal.bytecode.Member;
import dev.kernlift.internal.bytecode.MethodCode;
import dev.kernlift.internal.bytecode.Opcodes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Finds the methods that a work item may call while it holds a monitor. Methods of one name count as one. */
final class Monitors {
    private static final int MONITOREXIT = Opcodes.MONITORENTER + 1;
    /** More monitors than any method leaves. */
    private static final int UNKNOWN = 1 << 16;

    private Monitors() {
    }

    /** Their names. The JDK may hold a monitor while it calls a lambda, or a method of an object that is no kernel. */
    static Set<String> callsWithin(CallGraph graph) {
        Set<String> names = new HashSet<>();
        for (int before = -1; before < names.size();) {
            before = names.size();
            for (MethodCode method : graph.methods()) {
                boolean isCallback = !graph.isOwn(method) && !method.isStatic();
                addCalls(method, method.isSynchronized() || isCallback || names.contains(method.name.name), names);
            }
        }
        return names;
    }

    private static void addCalls(MethodCode method, boolean isAllWithin, Set<String> names) {
        // How many monitors are held at each offset. Compilers put an instruction after one that leads to it, except
        // in an exception handler, which may hold any that the method takes.
        Map<Integer, Integer> held = new HashMap<>(Map.of(0, 0));
        boolean locks = method.instructions.stream().anyMatch(each -> each.opcode == Opcodes.MONITORENTER);
        for (Instruction instruction : method.instructions) {
            int count = held.getOrDefault(instruction.at, locks ? UNKNOWN : 0);
            if (instruction.opcode == Opcodes.INVOKEDYNAMIC) {
                for (Member target : method.outline.targetsOf(instruction.constant())) {
                    names.add(target.name);
                }
            } else if (instruction.isCall() && (isAllWithin || count > 0)) {
                names.add(instruction.member.name);
            }
            count += instruction.opcode == Opcodes.MONITORENTER ? 1 : instruction.opcode == MONITOREXIT ? -1 : 0;
            for (int next : instruction.successors()) {
                held.putIfAbsent(next, count);
            }
        }
    }
}
