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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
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
    private final Effects effects;
    private final boolean hasOwnClones;
    /** Whether the kernel's fields may carry news between threads while an item runs. */
    private final boolean communicates;
    private final boolean sharesOriginal;
    private final boolean takesTurns;
    private final LoadedCode code = new LoadedCode();
    private final Initialisers initialisers = new Initialisers();
    private final Pace pace = new Pace();
    private final ItemLoops poolLoops;
    private final ItemLoops soleLoops = new ItemLoops(null, null);
    private final boolean storesToSlotsOnly;
    private Body.Needs needs = Body.Needs.NOTHING;
    private Lock launchLock;
    private boolean hasLocalArray;
    private boolean usesLocalId;
    private boolean usesAtomics;
    private boolean usesKernelState;
    private boolean usesOwnVolatile;
    /** Threads may race, since each finds the same. */
    private Order bestOrder;

    private KernelTraits(Class<?> kernelClass) {
        for (Class<?> type = kernelClass; type != Kernel.class; type = type.getSuperclass()) {
            classes.add(type);
        }
        effects = new Effects(classes, code);
        for (Class<?> type : classes) {
            readCalls(code.outline(type));
            for (Field field : type.getDeclaredFields()) {
                readField(field);
            }
        }
        hasOwnClones = overrides(kernelClass, "clone");
        readOtherClasses();
        communicates = usesOwnVolatile || effects.waits() || effects.signals() && !resultFields.isEmpty();
        sharesOriginal = communicates && variables.isEmpty() && privateArrays.isEmpty() && sharedScratch.isEmpty()
                && !hasOwnClones && !usesKernelState && !effects.locksKernel() && !effects.exposesKernel();
        // Each clone has a monitor of its own, and passes its results on after it has left any other.
        takesTurns = !sharedScratch.isEmpty() || effects.locksKernel()
                || effects.locks() && !resultFields.isEmpty() && !sharesOriginal;
        if (needs == Body.Needs.NOTHING && usesLocalId && IdUses.sharesByLocalId(classes, code)) {
            needs = Body.Needs.OWN_POSITION;
        }
        if (takesTurns) {
            need(Body.Needs.ONE_THREAD);
        } else if (effects.waits()) {
            // The items of a group may hand each other data in a local array, which the next group must leave alone.
            need(hasLocalArray ? Body.Needs.BARRIERS
                    : needs == Body.Needs.NOTHING ? Body.Needs.THREAD_EACH : Body.Needs.THREAD_EACH_POSITION);
        }
        relayedFields = signalsAndNews();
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

    /** Whether the items should all run on the kernel object itself, as they keep nothing of their own in it. */
    boolean sharesOriginal() {
        return sharesOriginal;
    }

    /**
     * Whether items that cannot share the kernel object should have it in turn. They cannot if they must run at once
     * to wait for each other, or if threads other than the launching one, which holds its monitor, would lock it.
     *
     * @param isAlone whether one thread runs all items in any case
     */
    boolean takesOriginalInTurn(boolean isAlone) {
        if (sharesOriginal || !communicates) {
            return false;
        }
        return isAlone || needs == Body.Needs.ONE_THREAD
                || usesOwnVolatile && !effects.onlyReadsOneFlag() && !effects.waitsForItems()
                && !(needs == Body.Needs.BARRIERS && effects.mayLockKernel());
    }

    /** Whether no thread can tell that a {@link SignalRelay} passes a store to this field on late. */
    boolean toleratesDelayOf(Field field) {
        return !Modifier.isVolatile(field.getModifiers())
                || effects.signalsOnlyBy(field) && (resultFields.isEmpty() || !effects.assigns(field));
    }

    /** What a user can change so that the items need no {@link SignalRelay}, as a clause. */
    String wayToShareOriginal() {
        Field own = !privateArrays.isEmpty() ? privateArrays.get(0)
                : variables.stream().filter(effects::assigns).findFirst().orElse(null);
        return own != null ? "make " + own.getName() + " a local variable"
                : "do not clone the kernel, synchronize on it or pass it to other code";
    }

    /** The fields in which a thread that works with this clone has values of its own. */
    List<Field> ownFields(Kernel kernel, Kernel clone) {
        Set<Field> own = new LinkedHashSet<>(privateArrays);
        variables.stream().filter(effects::assigns).filter(Fields::open).forEach(own::add);
        for (Field field : hasOwnClones ? effects.fieldsRead() : Set.<Field>of()) {
            if (classes.contains(field.getDeclaringClass())
                    && (field.getModifiers() & (Modifier.STATIC | Modifier.VOLATILE)) == 0 && Fields.open(field)
                    && !Fields.isSame(field, Fields.read(field, kernel), Fields.read(field, clone))) {
                own.add(field);
            }
        }
        return new ArrayList<>(own);
    }

    boolean hasOwnClones() {
        return hasOwnClones;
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

    /** The plain fields that the items assign and never read, which can only be meant for the host. */
    List<Field> resultFields() {
        return resultFields;
    }

    /** The volatile fields that the items may assign. */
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

    /**
     * The lock that an item of one launch must hold while it runs; null if any number may run at once.
     *
     * @param inTurn whether the launch has another reason for one
     */
    Lock newItemLock(boolean inTurn) {
        if (!sharedScratch.isEmpty()) {
            return sharedScratch.turn();
        }
        return takesTurns || inTurn ? new ReentrantLock() : null;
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
                || !initialisers.isAnyRunning() && !Confinement.mayBeReachedBy(kernel);
    }

    /** As {@link Body#mustTakeTurns}. An item cannot give up its turn while it holds a monitor. */
    boolean mustTakeTurns(Kernel kernel) {
        return !effects.waits() && Confinement.mayBeReachedBy(kernel) && !effects.mayCallWithinMonitor(BARRIERS);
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
        boolean stateless = resultFields.isEmpty() && !usesOwnVolatile;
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
        usesKernelState |= outline != null && outline.mentionsAny(List.of("getKernelState"));
        if (outline == null || outline.mentionsAny(BARRIERS)) {
            need(Body.Needs.BARRIERS);
        } else if (outline.mentionsAny(List.of("getLocalIds"))) {
            need(Body.Needs.OWN_POSITION);
        } else {
            usesLocalId |= outline.mentionsAny(List.of("getLocalId"));
        }
    }

    private void readField(Field field) {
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
        boolean isVolatile = ofInstance && Modifier.isVolatile(field.getModifiers());
        usesOwnVolatile |= isVolatile && (effects.mayRead(field) || effects.mayAssign(field));
        if (!ofInstance || Modifier.isFinal(field.getModifiers()) || !effects.mayAssign(field)) {
            return;
        }
        if (isVolatile && Fields.open(field)) {
            sharedFields.add(field);
        } else {
            (!effects.mayRead(field) && Fields.open(field) ? resultFields : variables).add(field);
        }
    }

    private void readLocalArray(Field field) {
        hasLocalArray = true;
        need(Body.Needs.OWN_POSITION);
        if (Modifier.isStatic(field.getModifiers())) {
            launchLock = LAUNCH_LOCKS.get(field.getDeclaringClass());
        }
    }

    /** Looks for local and private arrays outside the kernel's classes. One that has its own clones may copy them. */
    private void readOtherClasses() {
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
    private List<Field> signalsAndNews() {
        if (!usesOwnVolatile) {
            return List.of();
        }
        List<Field> news = new ArrayList<>();
        List<Field> signals = new ArrayList<>(sharedFields);
        for (Field field : effects.fieldsRead()) {
            if (classes.contains(field.getDeclaringClass()) && !sharedFields.contains(field)
                    && (field.getModifiers() & (Modifier.STATIC | Modifier.FINAL)) == 0 && Fields.open(field)) {
                (Modifier.isVolatile(field.getModifiers()) ? signals : news).add(field);
            }
        }
        news.addAll(signals);
        return news;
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
