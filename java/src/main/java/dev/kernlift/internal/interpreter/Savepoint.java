package dev.kernlift.internal.interpreter;

import java.util.function.Consumer;

/** The interpreter's state just before a launch. Going back to it takes back every store that was made since. */
public final class Savepoint {
    /** At the call, or at the instruction before that makes its lambda. */
    final Frame frame;
    final Op call;
    final int stores;
    /** Where it has a lambda, the first slot of the call's other arguments. The captures follow those. */
    final int arguments;

    Savepoint(Frame frame, Op call, int stores) {
        this.frame = frame;
        this.call = call;
        this.stores = stores;
        arguments = frame.top - frame.op.pops - (call.pops - 1);
    }

    /** What is the same for all launches of one instruction. */
    public Object instruction() {
        return call;
    }

    /** The instruction before the call, if that makes its lambda; else null. */
    public LambdaSite lambdaSite() {
        return frame.op == call ? null : (LambdaSite) frame.op.link;
    }

    /** Whether the lambda captures a promise, or the call takes one. Needs: it has a {@link #lambdaSite}. */
    public boolean hasPromisedArguments() {
        for (int slot = arguments; slot < frame.top; slot++) {
            if (frame.references[slot] instanceof Promise) {
                return true;
            }
        }
        return false;
    }

    /** Whether both are at one instruction, with the same values for its lambda and for the rest of its call. */
    public boolean hasArgumentsOf(Savepoint other) {
        return frame.op == other.frame.op && frame.op != call
                && hasArguments(other.frame.bits, other.frame.references, other.arguments);
    }

    /** Whether its arguments are the values in these slots, from the given one on. */
    boolean hasArguments(long[] bits, Object[] references, int first) {
        for (int slot = arguments, other = first; slot < frame.top; slot++, other++) {
            if (frame.bits[slot] != bits[other] || frame.references[slot] != references[other]) {
                return false;
            }
        }
        return true;
    }

    /** Such as {@code Heat.java:12}. */
    public String place() {
        return Traces.placeIn(frame, call);
    }

    /** Gives each object and promise that its frames refer to. */
    public void forEachReference(Consumer<Object> use) {
        Interpreter.forEachReference(frame, use);
    }
}
