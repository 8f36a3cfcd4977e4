package dev.kernlift.internal.interpreter;

/**
 * Hands out an interpreter's frames, and takes back those that neither it nor a savepoint needs. New ones would be most
 * of what a launch allocates, and where the heap is still growing, its page faults take longer than the launch.
 */
final class Frames {
    private static final int FEWEST_TO_SWEEP = 64;
    /** A frame with so many slots or more is left to the collector. */
    private static final int TOO_MANY_SLOTS = 64;

    /** By their number of slots, the first of the spare ones. It is null until there are any. */
    private Frame[] spare;
    /** The first of those that are handed out. */
    private Frame taken;
    private int untilSweep = FEWEST_TO_SWEEP;
    private long sweeps;

    /** A frame whose slots are all clear. */
    Frame take(int slots) {
        if (slots >= TOO_MANY_SLOTS) {
            return new Frame(slots);
        }
        Frame frame = spare == null ? null : spare[slots];
        if (frame == null) {
            frame = new Frame(slots);
        } else {
            spare[slots] = frame.nextInPool;
        }
        frame.nextInPool = taken;
        taken = frame;
        untilSweep--;
        return frame;
    }

    /** Leaves those that are handed out to the collector, so that no dead one keeps an array alive. */
    void letGo() {
        while (taken != null) {
            Frame frame = taken;
            taken = frame.nextInPool;
            frame.nextInPool = null;
        }
        untilSweep = FEWEST_TO_SWEEP;
    }

    boolean needsSweep() {
        return untilSweep <= 0;
    }

    /** Takes back all but the running frame, those of the savepoints, and their callers. */
    void sweep(Frame running, Host host) {
        sweeps++;
        mark(running);
        host.forEachSavepoint(savepoint -> mark(savepoint.frame));
        spare = spare == null ? new Frame[TOO_MANY_SLOTS] : spare;
        Frame next = taken;
        taken = null;
        untilSweep = FEWEST_TO_SWEEP;
        while (next != null) {
            Frame frame = next;
            next = frame.nextInPool;
            if (frame.neededInSweep == sweeps) {
                frame.nextInPool = taken;
                taken = frame;
                untilSweep++;
            } else {
                frame.clear();
                frame.nextInPool = spare[frame.bits.length];
                spare[frame.bits.length] = frame;
            }
        }
    }

    private void mark(Frame top) {
        for (Frame frame = top; frame != null && frame.neededInSweep != sweeps; frame = frame.caller) {
            frame.neededInSweep = sweeps;
        }
    }
}
