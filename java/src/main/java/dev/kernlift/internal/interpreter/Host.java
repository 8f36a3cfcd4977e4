package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.Member;
import java.util.function.Consumer;

/**
 * What an {@link Interpreter} tells of the code that it runs, so that launches can be put off for as long as that code
 * cannot tell. Any method that may wait for a device may instead take the interpreter back to a {@link Savepoint}.
 */
public interface Host {
    /** What {@link #take} gives for a call that it leaves to the JVM. */
    Object NOT_TAKEN = new Object();

    /** Whether a call, as an instruction names it, may be a launch. The answer never changes. */
    boolean mayLaunch(Member call);

    /** Whether calls of this method are to be offered to {@link #take}. The answer never changes. */
    boolean watches(Class<?> owner, String name);

    /** Whether a static method does nothing but run its {@code Runnable} as a batch. */
    boolean startsBatch(Class<?> owner, String name);

    /**
     * Makes a call in place of the JVM, now or later.
     *
     * @param arguments boxed, with any receiver first
     * @param start from where the call can be made again
     * @return its boxed result or a promise of it; or {@link #NOT_TAKEN}
     */
    Object take(Class<?> owner, String name, Object[] arguments, Savepoint start);

    /**
     * Takes a call that has no result, before its lambda is made, if it is one that it has taken before.
     *
     * @see Savepoint#hasArgumentsOf
     */
    boolean repeat(Savepoint start);

    /** Gives each savepoint that it may yet use. The others are of no use afterwards. */
    void forEachSavepoint(Consumer<Savepoint> use);

    /** Stands in for a lambda of a launch, some of whose captures are promises. Null if it cannot. */
    Object bind(LambdaSite site, Object[] captures, Savepoint start) throws Throwable;

    /** Has the device store a promise in an element, as a launch. False if it is to be forced instead. */
    boolean storeLater(Object array, int index, Promise value, Savepoint start);

    /** A new array that the device will make a copy of a primitive one, as a launch; or null. */
    Object cloneLater(Object array, Savepoint start);

    /**
     * A promise of an operation on boxed numbers and promises, or null if they are to be forced.
     *
     * @param operation {@code add}, {@code sub}, {@code mul}, {@code div}, {@code neg}, {@code convert}, or the name of
     *     a method of {@code Math}
     * @param type the descriptor of the result
     */
    Promise combine(String operation, char type, Object[] operands);

    /** Waits for a promise, and gives its boxed value. */
    Object force(Promise promise);

    /** Before a primitive element is read. Null if the array has its value, or else an array of that one value. */
    Object beforeLoad(Object array, int index);

    /** Before a primitive element is stored. */
    void beforeStore(Object array, int index);

    /** Before a field or an element of references is stored, which a launch that was put off may yet read. */
    void beforeStore();

    /** Makes a primitive array, as if it were {@link #made}, once it has let go of dead ones. */
    Object newArray(Class<?> element, int length);

    /** Says that the code has made an object, to which only frames refer until it {@link #escapes}. */
    void made(Object object);

    /** Whether what the code has made may take so much memory that the journal is to let go of it. */
    boolean isCrowded();

    /** Says that something else than a frame now refers to an object, which may be null. */
    void escapes(Object object);

    /** Waits for the launches, so that the clock counts their time. */
    void beforeClock();

    /** Brings all results home and keeps nothing, since the JVM is about to run code. The end has no reason. */
    void release(String reason);

    /** Says why the JVM runs a method of the program's, whose launches are then no part of the batch. */
    void noteLeftToJvm(String reason);

    /** Says that a loop has been interpreted for long, and that its method cannot be abandoned. */
    void noteSlowLoop(Class<?> owner, String place);

    /** Called every few thousand instructions. Gives the instructions that take as long as a release would. */
    long poll();

    /** How many launches the process has made, by any means. */
    long launchesOfProcess();
}
