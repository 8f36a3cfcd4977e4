package dev.kernlift.internal.executor;

import dev.kernlift.internal.bytecode.Instruction;
import dev.kernlift.internal.bytecode.LoadedCode;
import dev.kernlift.internal.bytecode.MethodCode;
import dev.kernlift.internal.bytecode.Opcodes;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What the code that a kernel's {@code run()} reaches does with fields, with locks and with other work items. */
public final class Effects {
    /** The methods of a kernel that take its monitor. */
    private static final Set<String> SYNCHRONIZED =
            Set.of("execute", "put", "get", "compile", "cleanUpArrays", "dispose");

    private final Set<Field> volatiles = new HashSet<>();
    private final Set<Field> loaded = new HashSet<>();
    private final Set<Field> stored = new HashSet<>();
    private final CallGraph graph;
    private final boolean isComplete;
    private final Waits.For waits;
    private final boolean exposesKernel;
    /** Null until it is wanted. Threads may race, since each finds the same. */
    private Set<String> callsWithinMonitors;
    private boolean usesAtomics;
    private boolean locksKernel;
    private boolean locks;

    /** The classes are the kernel's and then its superclasses, as far as they are the user's. */
    public Effects(List<Class<?>> classes, LoadedCode code) {
        graph = new CallGraph(classes, code);
        for (MethodCode method : graph.methods()) {
            readFields(method);
            readLocks(method, graph.isOwn(method));
            locksKernel |= graph.isOwn(method) && callsSynchronized(method, classes);
        }
        isComplete = graph.isComplete();
        exposesKernel = !isComplete || graph.handsKernelOver();
        waits = Waits.in(graph.methods(), field -> classes.contains(field.getDeclaringClass())
                && !Modifier.isStatic(field.getModifiers()) && !stored.contains(field));
    }

    /** Where some of the code is unknown, any field may be read. */
    public boolean mayRead(Field field) {
        return !isComplete || loaded.contains(field);
    }

    /** Where some of the code is unknown, any field may be assigned. */
    public boolean mayAssign(Field field) {
        return !isComplete || stored.contains(field);
    }

    /** Whether the known code assigns the field. */
    public boolean assigns(Field field) {
        return stored.contains(field);
    }

    /** The fields, of any class, that the known code reads. */
    public Set<Field> fieldsRead() {
        return loaded;
    }

    /** Whether it takes any lock, and so may give its items an order. */
    public boolean locks() {
        return locks;
    }

    /** Whether it synchronizes on the kernel object itself. */
    public boolean locksKernel() {
        return locksKernel;
    }

    /** Whether it may do so, by whatever name. */
    public boolean mayLockKernel() {
        return locksKernel || !isComplete || locks && exposesKernel;
    }

    /** Whether it may call a method of one of these names while it holds a monitor. */
    public boolean mayCallWithinMonitor(List<String> names) {
        if (callsWithinMonitors == null) {
            callsWithinMonitors = Set.copyOf(Monitors.callsWithin(graph));
        }
        return !isComplete || !Collections.disjoint(callsWithinMonitors, names);
    }

    /** Whether other code gets hold of the kernel, and so might ask for an item's ids from another thread. */
    public boolean exposesKernel() {
        return exposesKernel;
    }

    /** Whether it uses a lock, an atomic or a volatile field, by which it could announce its other stores. */
    public boolean signals() {
        return usesAtomics || locks || !volatiles.isEmpty();
    }

    /** Whether this volatile field is all that the known code has of those. It cannot tell when a store was made. */
    public boolean signalsOnlyBy(Field field) {
        return !usesAtomics && !locks && volatiles.equals(Set.of(field));
    }

    /** Whether there is such a field, which it only reads, and all of the code is known. */
    public boolean onlyReadsOneFlag() {
        return isComplete && !usesAtomics && !locks && volatiles.size() == 1 && Collections.disjoint(volatiles, stored);
    }

    /** Whether an item may wait until another thread has done something. */
    public boolean waits() {
        return waits != Waits.For.NOBODY;
    }

    /** Whether that thread may be another item's. */
    public boolean waitsForItems() {
        return waits == Waits.For.ANYONE;
    }

    private void readFields(MethodCode method) {
        for (Instruction instruction : method.instructions) {
            Field field = instruction.member == null || instruction.isCall() ? null : method.fieldOf(instruction);
            if (field != null) {
                (instruction.isFieldStore() ? stored : loaded).add(field);
                if (Modifier.isVolatile(field.getModifiers())) {
                    volatiles.add(field);
                }
            }
        }
    }

    private void readLocks(MethodCode method, boolean isOwn) {
        locks |= method.isSynchronized();
        locksKernel |= method.isSynchronized() && isOwn;
        for (int number = 0; number < method.instructions.size(); number++) {
            Instruction instruction = method.instructions.get(number);
            if (instruction.opcode == Opcodes.MONITORENTER) {
                locks = true;
                locksKernel |= isOwn && takesThis(method, number);
            } else if (instruction.isVirtualCall()) {
                locks |= instruction.member.owner.startsWith("java/util/concurrent/locks/");
                usesAtomics |= instruction.member.owner.startsWith("java/util/concurrent/")
                        || instruction.member.name.startsWith("atomic");
            }
        }
    }

    /** A call on {@code this} names the calling class. */
    private static boolean callsSynchronized(MethodCode method, List<Class<?>> classes) {
        return method.instructions.stream().filter(Instruction::isVirtualCall).map(call -> call.member)
                .anyMatch(called -> SYNCHRONIZED.contains(called.name)
                        && (called.descriptor.endsWith(")Lcom/aparapi/Kernel;") || called.descriptor.equals("()V"))
                        && classes.stream().anyMatch(own -> own.getName().replace('.', '/').equals(called.owner)));
    }

    /** Compilers keep the monitor in a variable before they enter it, which takes them two instructions at most. */
    private static boolean takesThis(MethodCode method, int enter) {
        for (int number = enter - 1; number >= Math.max(0, enter - 3); number--) {
            int opcode = method.instructions.get(number).opcode;
            if (method.loadsThis(number)) {
                return true;
            }
            if (opcode != Opcodes.DUP && opcode != Opcodes.ASTORE && opcode != Opcodes.ALOAD) {
                return false;
            }
        }
        return false;
    }
}
