package dev.kernlift.internal.launch;

import dev.kernlift.internal.device.DeviceChoice;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.device.DeviceScope;
import dev.kernlift.internal.settings.Settings;
import dev.kernlift.internal.settings.Settings.Optimisation;
import java.util.Arrays;
import java.util.function.IntPredicate;

/** What one {@code execute} asks of a device. The setters chain. Threads may share one that has a single pass. */
public final class Launch {
    private static final int MAX_DIMENSIONS = 3;

    private final int dimensions;
    // The range's sizes, with 1 for a dimension that it lacks.
    private final int width;
    private final int height;
    private final int depth;
    private final int[] local;
    private boolean localIsDerived = true;
    private int passes = 1;
    /** Native code advances it. */
    private int firstPass;
    private boolean explicit;
    private boolean sharedMemory = true;
    private boolean profiled;
    private boolean isExact;
    private IntPredicate gate;
    /** Threads may race to make it, since it is immutable. */
    private Encoding encoding;

    /** What the settings say of all launches on one device. */
    private static final class Choices {
        /** Threads may race, since it is immutable. */
        private static Choices latest;

        private final Settings settings;
        private final DeviceScope scope;
        private final DeviceInfo device;
        private final int sharedMemory;
        private final int fastMath;
        private final int proofs;
        private final int permute;
        private final int block;
        private final int vectorize;
        private final int acceptsFlaws;
        private final int reorder;
        private final int tuneAfter;
        private final int overlap;

        Choices(Settings settings, DeviceScope scope, DeviceInfo device) {
            this.settings = settings;
            this.scope = scope;
            this.device = device;
            sharedMemory = bit(settings.sharedMemory());
            fastMath = bit(settings.fastMath());
            proofs = bit(settings.isEnabled(Optimisation.PROOFS));
            permute = bit(settings.isEnabled(Optimisation.PERMUTE));
            block = bit(settings.isEnabled(Optimisation.BLOCK));
            vectorize = bit(settings.isEnabled(Optimisation.VECTORIZE));
            acceptsFlaws = bit(
                    device != null && DeviceChoice.names(scope != null ? scope.terms() : settings.device(), device));
            reorder = bit(settings.reorder());
            tuneAfter = settings.tuneAfterMilliseconds();
            overlap = bit(settings.isEnabled(Optimisation.OVERLAP));
        }

        /** Those of the calling thread. They are mostly the ones that are {@code likely}, which may be null. */
        static Choices on(DeviceInfo device, Choices likely) {
            Settings settings = Settings.get();
            DeviceScope scope = DeviceScope.current();
            if (likely != null && likely.settings == settings && likely.scope == scope && likely.device == device) {
                return likely;
            }
            Choices made = new Choices(settings, scope, device);
            latest = made;
            return made;
        }

        private static int bit(boolean value) {
            return value ? 1 : 0;
        }
    }

    private static final class Encoding {
        private final Choices choices;
        private final int[] ints;

        Encoding(Choices choices, int[] ints) {
            this.choices = choices;
            this.ints = ints;
        }
    }

    /**
     * Describes a launch of one pass in implicit mode. The arrays must not change afterwards.
     *
     * @param global the range's size in each of its one to three dimensions; a size of 0 runs nothing
     * @param local the group's size in each of them
     */
    public Launch(int[] global, int[] local) {
        if (global.length < 1 || global.length > MAX_DIMENSIONS || local.length != global.length) {
            throw new IllegalArgumentException("a range has one to three dimensions and a group size for each, not "
                    + Arrays.toString(global) + " in groups of " + Arrays.toString(local));
        }
        dimensions = global.length;
        width = global[0];
        height = dimensions > 1 ? global[1] : 1;
        depth = dimensions > 2 ? global[2] : 1;
        this.local = local;
    }

    /** Whether these are the range's sizes, with 1 for a dimension that it lacks. */
    public boolean covers(int x, int y, int z) {
        return width == x && height == y && depth == z;
    }

    /** Says whether the user left the group size open, so that another divisor will do. True at first. */
    public Launch localIsDerived(boolean value) {
        localIsDerived = value;
        encoding = null;
        return this;
    }

    /** Sets how many times the whole range runs. With fewer than one, nothing runs. */
    public Launch passes(int value) {
        passes = value;
        encoding = null;
        return this;
    }

    /**
     * The pass with which a device or Java must go on. A device that ends a launch early, so that the next pass and
     * other threads see each other's changes, brings the results so far to Java and then advances this.
     */
    public int firstPass() {
        return firstPass;
    }

    /** Has the launch start with pass 0 again. */
    public void rewind() {
        firstPass = 0;
    }

    /** Says whether one-dimensional arrays stay on the device after the launch. */
    public Launch explicit(boolean value) {
        explicit = value;
        encoding = null;
        return this;
    }

    /** With false, forces real copies as {@code kernlift.sharedMemory=false} does. */
    public Launch sharedMemory(boolean value) {
        if (value != sharedMemory) {
            sharedMemory = value;
            encoding = null;
        }
        return this;
    }

    /** Rules out fast math, whatever the settings say. */
    public Launch exact() {
        isExact = true;
        encoding = null;
        return this;
    }

    /** Asks for {@link Outcome#events()}. */
    public Launch profiled(boolean value) {
        profiled = value;
        encoding = null;
        return this;
    }

    /**
     * Sets the means to follow and cancel the passes. The gate is called on the launching thread with the number of
     * the pass about to start, and ends the launch normally by returning false; the first runs regardless. Passes that
     * take well under a millisecond are queued several at a time, and only the first of those is announced. For a
     * pass that may still be taken back, the number is -1.
     */
    public Launch gate(IntPredicate value) {
        gate = value;
        return this;
    }

    boolean isEmpty() {
        return passes < 1 || width < 1 || height < 1 || depth < 1;
    }

    /**
     * The launch in the order that {@code ReadRequest} in native/jvm/launch/launch_objects.cpp expects.
     *
     * @param device null where no device's flaws matter
     */
    int[] encode(DeviceInfo device) {
        Encoding known = encoding;
        Choices choices = Choices.on(device, known != null ? known.choices : Choices.latest);
        if (known != null && known.choices == choices) {
            return known.ints;
        }
        int[] ints = {
            dimensions, width, height, depth, local[0], dimensions > 1 ? local[1] : 1, dimensions > 2 ? local[2] : 1,
            localIsDerived ? 1 : 0, passes, explicit ? 1 : 0, sharedMemory ? choices.sharedMemory : 0, profiled ? 1 : 0,
            isExact ? 0 : choices.fastMath, choices.proofs, choices.permute, choices.block, choices.vectorize,
            choices.acceptsFlaws, isExact ? 0 : choices.reorder, choices.tuneAfter, choices.overlap,
        };
        encoding = new Encoding(choices, ints);
        return ints;
    }

    boolean isExplicit() {
        return explicit;
    }

    /**
     * Saves native code a call back into Java where it can.
     *
     * @param isRepeat whether nothing is likely to need building, so that pass 0 may be announced at once
     * @return this, or null if native code has nothing more to tell it
     */
    Launch gatekeeper(boolean isRepeat) {
        if (gate != null && isRepeat && passes == 1) {
            gate.test(0);
            return null;
        }
        return gate == null && passes == 1 ? null : this;
    }

    /** Called from native code. */
    boolean mayStart(int pass) {
        return gate == null || gate.test(pass);
    }
}
