package com.aparapi;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;

/** A kernel's atomic operations. Each is one indivisible step for all work items. */
abstract class KernelAtomics extends KernelTrigonometry {
    /** Adds to an element of an ordinary array, and returns its previous value. */
    protected int atomicAdd(int[] array, int index, int delta) {
        return (int) Elements.INT.getAndAdd(array, index, delta);
    }

    /** The cell's value. */
    protected final int atomicGet(AtomicInteger cell) {
        return cell.get();
    }

    /** Sets the cell. */
    protected final void atomicSet(AtomicInteger cell, int value) {
        cell.set(value);
    }

    /** Adds to the cell, and returns its previous value. */
    protected final int atomicAdd(AtomicInteger cell, int delta) {
        return cell.getAndAdd(delta);
    }

    /** Subtracts from the cell, and returns its previous value. */
    protected final int atomicSub(AtomicInteger cell, int delta) {
        return cell.getAndAdd(-delta);
    }

    /** Sets the cell, and returns its previous value. */
    protected final int atomicXchg(AtomicInteger cell, int value) {
        return cell.getAndSet(value);
    }

    /** Adds 1 to the cell, and returns its previous value. */
    protected final int atomicInc(AtomicInteger cell) {
        return cell.getAndIncrement();
    }

    /** Subtracts 1 from the cell, and returns its previous value. */
    protected final int atomicDec(AtomicInteger cell) {
        return cell.getAndDecrement();
    }

    /** Sets the cell if it holds {@code expected}, and returns its previous value. */
    protected final int atomicCmpXchg(AtomicInteger cell, int expected, int value) {
        return cell.compareAndExchange(expected, value);
    }

    /** Lowers the cell to {@code value} if it is above, and returns its previous value. */
    protected final int atomicMin(AtomicInteger cell, int value) {
        return cell.getAndAccumulate(value, Math::min);
    }

    /** Raises the cell to {@code value} if it is below, and returns its previous value. */
    protected final int atomicMax(AtomicInteger cell, int value) {
        return cell.getAndAccumulate(value, Math::max);
    }

    /** Clears the cell's bits that {@code mask} lacks, and returns its previous value. */
    protected final int atomicAnd(AtomicInteger cell, int mask) {
        return cell.getAndAccumulate(mask, (a, b) -> a & b);
    }

    /** Sets the cell's bits that {@code mask} has, and returns its previous value. */
    protected final int atomicOr(AtomicInteger cell, int mask) {
        return cell.getAndAccumulate(mask, (a, b) -> a | b);
    }

    /** Flips the cell's bits that {@code mask} has, and returns its previous value. */
    protected final int atomicXor(AtomicInteger cell, int mask) {
        return cell.getAndAccumulate(mask, (a, b) -> a ^ b);
    }

    /** Loaded on first use, because making the handle would slow every program's start. */
    private static final class Elements {
        static final VarHandle INT = MethodHandles.arrayElementVarHandle(int[].class);
    }
}
