package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import dev.kernlift.Diagnostic;
import dev.kernlift.internal.SetupCodes;
import dev.kernlift.internal.chain.Warnings;
import dev.kernlift.internal.executor.Body;
import dev.kernlift.internal.executor.ClassOutline;
import dev.kernlift.internal.executor.FieldStores;
import dev.kernlift.internal.executor.IdUses;
import dev.kernlift.internal.executor.Order;
import dev.kernlift.internal.executor.Pace;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What the thread pool must know of a kernel class. Where a class file cannot be read it supposes the most, which
 * costs only speed. Fields that a module does not open are left as a shallow clone has them, with a warning.
 */
final class KernelTraits {
    private static final List<String> BARRIERS =
            List.of("localBarrier", "globalBarrier", "localGlobalBarrier", "awaitOnLocalBarrier");
    private static final List<String> ATOMICS = List.of("atomicAdd", "atomicSub", "atomicXchg", "atomicInc",
            "atomicDec", "atomicCmpXchg", "atomicMin", "atomicMax", "atomicAnd", "atomicOr", "atomicXor",
            "java/util/concurrent/atomic/AtomicInteger");
    private static final ClassValue<KernelTraits> KNOWN = new ClassValue<>() {
        @Override
        protected KernelTraits computeValue(Class<?> type) {
            return new KernelTraits(type);
        }
    };

    private final List<Class<?>> classes = new ArrayList<>();
    private final List<Field> privateArrays = new ArrayList<>();
    private final Pace pace = new Pace();
    private final ItemLoops poolLoops;
    private final ItemLoops soleLoops = new ItemLoops(null, null);
    private final boolean storesToSlotsOnly;
    private Body.Needs needs = Body.Needs.NOTHING;
    private boolean usesLocalId;
    private boolean usesAtomics;
    /** Threads may race, since each finds the same. */
    private Order bestOrder;

    private KernelTraits(Class<?> kernelClass) {
        List<Field> assignable = new ArrayList<>();
        for (Class<?> type = kernelClass; type != Kernel.class; type = type.getSuperclass()) {
            classes.add(type);
            readCalls(ClassOutline.of(type));
            for (Field field : type.getDeclaredFields()) {
                readField(field, assignable);
            }
        }
        if (needs == Body.Needs.NOTHING && usesLocalId && IdUses.sharesByLocalId(classes)) {
            needs = Body.Needs.OWN_POSITION;
        }
        storesToSlotsOnly = needs == Body.Needs.OWN_POSITION && IdUses.storesToSlotsOnly(classes);
        // A class that makes its own clones keeps state for a thread in them.
        poolLoops = overrides(kernelClass, "clone") ? soleLoops : resetting(assignable);
    }

    static KernelTraits of(Class<? extends Kernel> kernelClass) {
        return KNOWN.get(kernelClass);
    }

    Body.Needs needs() {
        return needs;
    }

    boolean storesToSlotsOnly() {
        return storesToSlotsOnly;
    }

    /** The instance fields that hold a private array. */
    List<Field> privateArrays() {
        return privateArrays;
    }

    /** Loops in which each item starts from the kernel's own values of its scalar fields, as on a device. */
    ItemLoops poolLoops() {
        return poolLoops;
    }

    /** Loops in which all fields carry over from item to item. */
    ItemLoops soleLoops() {
        return soleLoops;
    }

    Pace pace() {
        return pace;
    }

    Order bestOrder() {
        if (bestOrder == null) {
            bestOrder = IdUses.bestOrder(classes);
        }
        return bestOrder;
    }

    private ItemLoops resetting(List<Field> assignable) {
        Set<String> stored = assignable.isEmpty() ? Set.of() : FieldStores.reachedFrom("run", classes);
        MethodHandle reset = null;
        boolean stateless = true;
        for (Field field : assignable) {
            if (stored != null && !stored.contains(field.getName())) {
                continue;
            }
            if (field.getType().isPrimitive() && open(field)) {
                reset = reset == null ? copier(field) : MethodHandles.foldArguments(copier(field), reset);
            } else {
                stateless = false;
            }
        }
        // The other passes run a few items at a time, which would not repay a copy.
        boolean runsLong = needs == Body.Needs.NOTHING || storesToSlotsOnly;
        // Atomics for which threads contend are up to a third slower in a loop that has its arrays in registers.
        return new ItemLoops(reset, stateless && runsLong && !usesAtomics ? classes.get(0) : null);
    }

    private static MethodHandle copier(Field field) {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            return MethodHandles.filterArguments(lookup.unreflectSetter(field), 1, lookup.unreflectGetter(field))
                    .asType(MethodType.methodType(void.class, Kernel.class, Kernel.class));
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("cannot assign " + field, e);
        }
    }

    /** The barriers and ids are protected, so only the kernel's own classes can call them. */
    private void readCalls(ClassOutline outline) {
        usesAtomics |= outline != null && outline.mentionsAny(ATOMICS);
        if (outline == null || outline.mentionsAny(BARRIERS)) {
            need(Body.Needs.BARRIERS);
        } else if (outline.mentionsAny(List.of("getLocalIds"))) {
            need(Body.Needs.OWN_POSITION);
        } else {
            usesLocalId |= outline.mentionsAny(List.of("getLocalId"));
        }
    }

    private void readField(Field field, List<Field> assignable) {
        boolean ofInstance = !Modifier.isStatic(field.getModifiers());
        if (ofInstance && !Modifier.isFinal(field.getModifiers())) {
            assignable.add(field);
        }
        if (field.getType().isArray()) {
            if (field.getName().endsWith(Kernel.LOCAL_SUFFIX) || field.isAnnotationPresent(Kernel.Local.class)) {
                need(Body.Needs.OWN_POSITION);
            } else if (field.getName().contains(Kernel.PRIVATE_SUFFIX)
                    || field.isAnnotationPresent(Kernel.PrivateMemorySpace.class)) {
                if (ofInstance && open(field)) {
                    privateArrays.add(field);
                } else {
                    need(Body.Needs.ONE_THREAD);
                }
            }
        }
    }

    private static boolean open(Field field) {
        Class<?> owner = field.getDeclaringClass();
        boolean opened = field.trySetAccessible();
        if (!opened && Warnings.isFirst(owner, "not open")) {
            Module ours = Kernel.class.getModule();
            Warnings.give(Log.logger(), new Diagnostic(SetupCodes.PACKAGE_NOT_OPEN, Diagnostic.Stage.LAUNCH,
                    "in Java, work items cannot each have their own " + owner.getName() + "." + field.getName()
                            + " as they do on a device, since its module does not open it",
                    "Add `opens " + owner.getPackageName() + (ours.isNamed() ? " to " + ours.getName() : "")
                            + ";` to module-info.java."));
        }
        return opened;
    }

    private void need(Body.Needs more) {
        needs = more.compareTo(needs) > 0 ? more : needs;
    }

    /** Whether a kernel class may have its own version of one of the public methods of {@link Kernel}. */
    static boolean overrides(Class<?> kernelClass, String method, Class<?>... parameters) {
        try {
            return kernelClass.getMethod(method, parameters).getDeclaringClass() != Kernel.class;
        } catch (NoSuchMethodException impossible) {
            throw new AssertionError(impossible);
        } catch (LinkageError unknown) {
            // Some other method names a class that is absent.
            return true;
        }
    }
}
