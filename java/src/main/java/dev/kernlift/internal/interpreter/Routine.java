package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.ClassOutline;
import dev.kernlift.internal.bytecode.Instruction;
import dev.kernlift.internal.bytecode.Member;
import dev.kernlift.internal.bytecode.MethodCode;
import dev.kernlift.internal.bytecode.Opcodes;
import java.util.List;

/** A method that the interpreter can run, with what runs have taught about it. Threads may race on the latter. */
final class Routine {
    private static final List<String> BOOTSTRAPS =
            List.of("java/lang/invoke/LambdaMetafactory", "java/lang/invoke/StringConcatFactory");
    /** What these do depends on which frame calls them. */
    private static final List<String> CALLER_SENSITIVE =
            List.of("java/lang/invoke/", "java/lang/reflect/", "java/lang/StackWalker");
    /** So many calls go to the JVM before a method that ran long is tried again. */
    private static final int RESTS = 16;

    final ClassCode owner;
    final MethodCode code;
    final Op entry;
    final int locals;
    final int slots;
    final boolean isConstructor;
    final boolean hasLoop;
    /** Whether it names a launch, or has been seen to lead to one. */
    boolean launches;
    /** By offset. */
    private final Op[] ops;
    private final List<int[]> handlers;
    private long longRun;
    private int rests;

    /** Needs: code that has no {@link #obstacleIn}. */
    Routine(ClassCode owner, MethodCode code, Host host) {
        this.owner = owner;
        this.code = code;
        locals = code.maxLocals();
        slots = locals + code.maxStack();
        isConstructor = "<init>".equals(code.name.name);
        handlers = code.handlers();
        ops = new Op[code.instructions.get(code.instructions.size() - 1).end() + 1];
        for (Instruction instruction : code.instructions) {
            ops[instruction.at] = new Op(instruction);
            launches |= instruction.isCall() && instruction.member.owner != null && host.mayLaunch(instruction.member);
        }
        boolean jumpsBack = false;
        for (Instruction instruction : code.instructions) {
            Op op = ops[instruction.at];
            int[] offsets = instruction.successors();
            op.next = ops[instruction.end()];
            op.successors = new Op[offsets.length];
            for (int index = 0; index < offsets.length; index++) {
                op.successors[index] = ops[offsets[index]];
                jumpsBack |= offsets[index] <= instruction.at;
            }
        }
        hasLoop = jumpsBack;
        entry = ops[0];
    }

    /** Why only the JVM can run the method, as in "is synchronized"; or null. */
    static String obstacleIn(MethodCode code) {
        for (Instruction instruction : code.instructions) {
            String obstacle = obstacleIn(instruction, code.outline);
            if (obstacle != null) {
                return obstacle;
            }
        }
        return code.isSynchronized() ? "is synchronized" : null;
    }

    /** The handler for an exception at an instruction, or null. */
    Op handlerFor(Op op, Throwable thrown) {
        for (int[] handler : handlers) {
            if (handler[0] <= op.instruction.at && op.instruction.at < handler[1]
                    && (handler[3] == 0 || owner.classNamed(code.outline.textOf(handler[3])).isInstance(thrown))) {
                return ops[handler[2]];
            }
        }
        return null;
    }

    StackTraceElement placeOf(Op op) {
        Class<?> type = code.owner;
        return new StackTraceElement(null, type.getModule().getName(), null, type.getName(), code.name.name,
                code.outline.sourceFile(), code.lineAt(op.instruction.at));
    }

    /** Notes that one call took at least so many instructions that its launches do not make up for. */
    void noteLongRun(long instructions) {
        longRun = instructions;
        rests = RESTS;
    }

    /** Whether it has run long lately. */
    boolean isResting() {
        return rests > 0;
    }

    /** Whether the next call should go to the JVM, where interpreting is worth so many instructions. */
    boolean takesRest(long allowance) {
        return longRun > allowance && rests-- > 0;
    }

    private static String obstacleIn(Instruction instruction, ClassOutline outline) {
        if (instruction.opcode == Opcodes.MONITORENTER) {
            return "has a synchronized block";
        }
        if (instruction.opcode == Opcodes.INVOKEDYNAMIC) {
            Member bootstrap = outline.member(outline.bootstrapOf(instruction.constant())[0]);
            return BOOTSTRAPS.contains(bootstrap.owner) ? null : "has a dynamic call of " + bootstrap.owner;
        }
        if (instruction.opcode >= Opcodes.LDC && instruction.opcode <= Opcodes.LDC2_W) {
            // A second copy of a dynamic constant would be another object. JaCoCo's gives the same array again.
            ClassOutline.Kind kind = outline.kindOf(instruction.constant());
            boolean isPlain = kind == ClassOutline.Kind.LITERAL || kind == ClassOutline.Kind.CLASS
                    || kind == ClassOutline.Kind.DYNAMIC
                            && "$jacocoData".equals(outline.member(instruction.constant()).name);
            return isPlain ? null : "has a dynamic constant";
        }
        for (String prefix : instruction.isCall() ? CALLER_SENSITIVE : List.<String>of()) {
            if (instruction.member.owner.startsWith(prefix)
                    && !"java/lang/reflect/Array".equals(instruction.member.owner)) {
                return "uses reflection";
            }
        }
        return null;
    }
}
