package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import dev.kernlift.Diagnostic;
import dev.kernlift.internal.SetupCodes;
import dev.kernlift.internal.chain.Warnings;
import dev.kernlift.internal.executor.Body;
import dev.kernlift.internal.executor.ClassOutline;
import dev.kernlift.internal.executor.Direction;
import dev.kernlift.internal.executor.FieldStores;
import dev.kernlift.internal.executor.Pace;
import dev.kernlift.internal.executor.PrivateCopy;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What the thread pool must know of a kernel class. Where a class file cannot be read it supposes the most, which
 * costs only speed. Fields that a module does not open are left as a shallow clone has them, with a warning.
 */
final class KernelTraits {
    private static final List<String> BARRIERS =
            List.of("localBarrier", "globalBarrier", "localGlobalBarrier", "awaitOnLocalBarrier");
    private static final List<String> POSITIONS = List.of("getLocalId", "getLocalIds");
    private static final ClassValue<KernelTraits> KNOWN = new ClassValue<>() {
        @Override
        protected KernelTraits computeValue(Class<?> type) {
            return new KernelTraits(type);
        }
    };

    private final List<Field> privateArrays = new ArrayList<>();
    private final Direction direction = new Direction();
    private final Pace pace = new Pace();
    private final MethodHandle reset;
    private final ItemLoops loops;
    private Body.Needs needs = Body.Needs.NOTHING;

    private KernelTraits(Class<?> kernelClass) {
        List<Class<?>> classes = new ArrayList<>();
        List<Field> scalars = new ArrayList<>();
        for (Class<?> type = kernelClass; type != Kernel.class; type = type.getSuperclass()) {
            classes.add(type);
            readCalls(ClassOutline.of(type));
            for (Field field : type.getDeclaredFields()) {
                readField(field, scalars);
            }
        }
        MethodHandle copies = null;
        if (!scalars.isEmpty() && !overrides(kernelClass, "clone")) {
            Set<String> stored = FieldStores.reachedFrom("run", classes);
            for (Field field : scalars) {
                if ((stored == null || stored.contains(field.getName())) && open(field)) {
                    copies = copies == null ? copier(field) : MethodHandles.foldArguments(copier(field), copies);
                }
            }
        }
        reset = copies;
        Optional<ItemLoops> own = PrivateCopy.of(PlainItemLoops.class, ItemLoops.class, reset);
        loops = own.isPresent() ? own.get() : new PlainItemLoops();
    }

    static KernelTraits of(Class<? extends Kernel> kernelClass) {
        return KNOWN.get(kernelClass);
    }

    Body.Needs needs() {
        return needs;
    }

    /** The instance fields that hold a private array. */
    List<Field> privateArrays() {
        return privateArrays;
    }

    /**
     * Gives one kernel another's values of the scalar fields that a work item may assign. Null if there are none, or
     * if the class makes its own clones, as state for a thread.
     */
    MethodHandle reset() {
        return reset;
    }

    ItemLoops loops() {
        return loops;
    }

    Pace pace() {
        return pace;
    }

    Direction direction() {
        return direction;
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
        if (outline == null || outline.mentionsAny(BARRIERS)) {
            need(Body.Needs.BARRIERS);
        } else if (outline.mentionsAny(POSITIONS)) {
            need(Body.Needs.OWN_POSITION);
        }
    }

    private void readField(Field field, List<Field> scalars) {
        boolean ofInstance = !Modifier.isStatic(field.getModifiers());
        if (field.getType().isPrimitive()) {
            if (ofInstance && !Modifier.isFinal(field.getModifiers())) {
                scalars.add(field);
            }
        } else if (field.getType().isArray()) {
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
