package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import dev.kernlift.internal.bytecode.ClassOutline;
import dev.kernlift.internal.bytecode.LoadedCode;
import dev.kernlift.internal.executor.Body;
import dev.kernlift.internal.executor.Confinement;
import dev.kernlift.internal.executor.Effects;
import dev.kernlift.internal.executor.IdUses;
import dev.kernlift.internal.executor.Initialisers;
import dev.kernlift.internal.executor.Order;
import dev.kernlift.internal.executor.Pace;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** What the thread pool must know of a kernel class. Where it cannot read the code, it supposes the most. */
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
    /** By the class that declares a static local array. */
    private static final ClassValue<Lock> LAUNCH_LOCKS = new ClassValue<>() {
        @Override
        protected Lock computeValue(Class<?> type) {
            return new ReentrantLock();
        }
    };

    private final List<Class<?>> classes = new ArrayList<>();
    private final List<Field> privateArrays = new ArrayList<>();
    private final SharedScratch sharedScratch = new SharedScratch();
    /** The fields that the items may both assign and read, except for volatile ones. */
    private final List<Field> variables = new ArrayList<>();
    private final List<Field> resultFields = new ArrayList<>();
    private final List<Field> sharedFields = new ArrayList<>();
    private final List<Field> relayedFields;
    private final boolean takesTurns;
    private final boolean waits;
    private final LoadedCode code = new LoadedCode();
    private final Initialisers initialisers = new Initialisers();
    private final Pace pace = new Pace();
    private final ItemLoops poolLoops;
    private final ItemLoops soleLoops = new ItemLoops(null, null);
    private final boolean storesToSlotsOnly;
    private Body.Needs needs = Body.Needs.NOTHING;
    private Lock launchLock;
    private boolean usesLocalId;
    private boolean usesAtomics;
    /** Threads may race, since each finds the same. */
    private Order bestOrder;

    private KernelTraits(Class<?> kernelClass) {
        for (Class<?> type = kernelClass; type != Kernel.class; type = type.getSuperclass()) {
            classes.add(type);
        }
        Effects effects = new Effects(classes, code);
        for (Class<?> type : classes) {
            readCalls(code.outline(type));
            for (Field field : type.getDeclaredFields()) {
                readField(field, effects);
            }
        }
        boolean hasOwnClones = overrides(kernelClass, "clone");
        readOtherClasses(effects, hasOwnClones);
        // Each clone has a monitor of its own, and passes its results on after it has left any other.
        takesTurns = !sharedScratch.isEmpty() || effects.locksKernel() || effects.locks() && !resultFields.isEmpty();
        if (needs == Body.Needs.NOTHING && usesLocalId && IdUses.sharesByLocalId(classes, code)) {
            needs = Body.Needs.OWN_POSITION;
        }
        if (takesTurns) {
            need(Body.Needs.ONE_THREAD);
        } else if (effects.waits()) {
            need(needs == Body.Needs.NOTHING ? Body.Needs.THREAD_EACH : Body.Needs.BARRIERS);
        }
        waits = effects.waits();
        relayedFields = waits || !sharedFields.isEmpty() ? signalsAndNews(effects) : List.of();
        storesToSlotsOnly = needs == Body.Needs.OWN_POSITION && IdUses.storesToSlotsOnly(classes, code);
        // A class that makes its own clones keeps state for a thread in them.
        poolLoops = hasOwnClones ? soleLoops : resetting();
    }

    static KernelTraits of(Class<? extends Kernel> kernelClass) {
        KernelTraits traits = KNOWN.get(kernelClass);
        if (traits.code.isOutdated()) {
            KNOWN.remove(kernelClass);
            return KNOWN.get(kernelClass);
        }
        return traits;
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

    SharedScratch sharedScratch() {
        return sharedScratch;
    }

    /** The fields that the items assign and never read, which can only be meant for the host. */
    List<Field> resultFields() {
        return resultFields;
    }

    /** The volatile fields that the items may both assign and read. */
    List<Field> sharedFields() {
        return sharedFields;
    }

    /** What a {@link SignalRelay} must pass on to the clones, with the volatile fields last; or none. */
    List<Field> relayedFields() {
        return relayedFields;
    }

    /** The lock that a launch must hold, since all objects of the class share a local array; or null. */
    Lock launchLock() {
        return launchLock;
    }

    /** The lock that an item of one launch must hold while it runs; null if any number may run at once. */
    Lock newItemLock() {
        if (!sharedScratch.isEmpty()) {
            return sharedScratch.turn();
        }
        return takesTurns ? new ReentrantLock() : null;
    }

    /** Loops in which each item starts from the kernel's own values of its scalar fields, as on a device. */
    ItemLoops poolLoops() {
        return poolLoops;
    }

    /** Loops in which all fields carry over from item to item. */
    ItemLoops soleLoops() {
        return soleLoops;
    }

    /**
     * False, if the kernel can do without helpers, while the launching thread initialises a class for which they would
     * wait, or where the kernel reaches memory that they may not use.
     */
    boolean admitsHelpers(Kernel kernel) {
        return needs.compareTo(Body.Needs.ONE_THREAD) > 0
                || !initialisers.isAnyRunning() && !Confinement.isReachedBy(kernel);
    }

    /** As {@link Body#mustTakeTurns}. */
    boolean mustTakeTurns(Kernel kernel) {
        return !waits && Confinement.isReachedBy(kernel);
    }

    Pace pace() {
        return pace;
    }

    Order bestOrder() {
        if (bestOrder == null) {
            bestOrder = IdUses.bestOrder(classes, new LoadedCode());
        }
        return bestOrder;
    }

    private ItemLoops resetting() {
        MethodHandle reset = null;
        boolean stateless = resultFields.isEmpty() && relayedFields.isEmpty();
        for (Field field : variables) {
            if (field.getType().isPrimitive() && Fields.open(field)) {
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

    private void readField(Field field, Effects effects) {
        boolean ofInstance = !Modifier.isStatic(field.getModifiers());
        if (Fields.isLocalArray(field)) {
            readLocalArray(field);
        } else if (Fields.isPrivateArray(field)) {
            if (ofInstance && Fields.open(field)) {
                privateArrays.add(field);
            } else {
                sharedScratch.add(field);
            }
        }
        if (ofInstance && !Modifier.isFinal(field.getModifiers()) && effects.mayAssign(field)) {
            if (!effects.mayRead(field) && Fields.open(field)) {
                resultFields.add(field);
            } else {
                (Modifier.isVolatile(field.getModifiers()) && Fields.open(field) ? sharedFields : variables).add(field);
            }
        }
    }

    private void readLocalArray(Field field) {
        need(Body.Needs.OWN_POSITION);
        if (Modifier.isStatic(field.getModifiers())) {
            launchLock = LAUNCH_LOCKS.get(field.getDeclaringClass());
        }
    }

    /** Looks for local and private arrays outside the kernel's classes. One that has its own clones may copy them. */
    private void readOtherClasses(Effects effects, boolean hasOwnClones) {
        for (Field field : effects.fieldsRead()) {
            boolean isStatic = Modifier.isStatic(field.getModifiers());
            boolean isOwn = classes.contains(field.getDeclaringClass());
            if (Fields.isLocalArray(field)) {
                readLocalArray(field);
            } else if (isStatic && !isOwn && Fields.isPrivateArray(field)) {
                sharedScratch.add(field);
            } else if (isStatic || isOwn && !hasOwnClones) {
                sharedScratch.addBehind(field);
            }
        }
    }

    /** The kernel's fields that the items read, the volatile ones last; none unless there is a volatile one. */
    private List<Field> signalsAndNews(Effects effects) {
        List<Field> news = new ArrayList<>();
        List<Field> signals = new ArrayList<>(sharedFields);
        for (Field field : effects.fieldsRead()) {
            if (classes.contains(field.getDeclaringClass()) && !sharedFields.contains(field)
                    && (field.getModifiers() & (Modifier.STATIC | Modifier.FINAL)) == 0 && Fields.open(field)) {
                (Modifier.isVolatile(field.getModifiers()) ? signals : news).add(field);
            }
        }
        news.addAll(signals);
        return signals.isEmpty() ? signals : news;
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
