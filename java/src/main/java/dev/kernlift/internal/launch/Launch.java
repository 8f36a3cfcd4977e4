package dev.kernlift.internal.launch;

import dev.kernlift.internal.device.DeviceChoice;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.device.DeviceScope;
import dev.kernlift.internal.settings.Settings;
import dev.kernlift.internal.settings.Settings.Optimisation;
import java.util.Arrays;
import java.util.function.IntPredicate;

/** What one {@code execute} asks of a device. The setters chain. Once it is set up, threads may share it. */
public final class Launch {
    private static final int MAX_DIMENSIONS = 3;

    private final int[] global;
    private final int[] local;
    private final boolean hasItems;
    private boolean localIsDerived = true;
    private int passes = 1;
    private boolean explicit;
    private boolean sharedMemory = true;
    private boolean profiled;
    private boolean isExact;
    private IntPredicate gate;
    private volatile Encoding encoding;

    private static final class Encoding {
        private final Settings settings;
        private final DeviceScope scope;
        private final DeviceInfo device;
        private final int[] ints;

        Encoding(Settings settings, DeviceScope scope, DeviceInfo device, int[] ints) {
            this.settings = settings;
            this.scope = scope;
            this.device = device;
            this.ints = ints;
        }
    }

    /**
     * Describes a launch of one pass in implicit mode. The arrays are kept, not copied.
     *
     * @param global the range's size in each of its one to three dimensions; a size of 0 runs nothing
     * @param local the group's size in each of them
     */
    public Launch(int[] global, int[] local) {
        if (global.length < 1 || global.length > MAX_DIMENSIONS || local.length != global.length) {
            throw new IllegalArgumentException("a range has one to three dimensions and a group size for each, not "
                    + Arrays.toString(global) + " in groups of " + Arrays.toString(local));
        }
        this.global = global;
        this.local = local;
        hasItems = size(global, 0) > 0 && size(global, 1) > 0 && size(global, 2) > 0;
    }

    /** Whether these are the range's sizes, with 1 for a dimension that it lacks. */
    public boolean covers(int x, int y, int z) {
        return global[0] == x && size(global, 1) == y && size(global, 2) == z;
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
     * the pass about to start, and ends the launch normally by returning false; pass 0 runs regardless. Passes that
     * take well under a millisecond are queued several at a time, and only the first of those is announced.
     */
    public Launch gate(IntPredicate value) {
        gate = value;
        return this;
    }

    boolean isEmpty() {
        return passes < 1 || !hasItems;
    }

    /**
     * The launch in the order that {@code ReadRequest} in native/jvm/launch/launch_objects.cpp expects.
     *
     * @param device null where no device's flaws matter
     */
    int[] encode(DeviceInfo device) {
        Settings settings = Settings.get();
        DeviceScope scope = DeviceScope.current();
        Encoding known = encoding;
        boolean isCurrent = known != null && known.settings == settings && known.device == device
                && known.scope == scope;
        return isCurrent ? known.ints : encodeAnew(settings, scope, device);
    }

    private int[] encodeAnew(Settings settings, DeviceScope scope, DeviceInfo device) {
        int[] ints = {
            global.length, size(global, 0), size(global, 1), size(global, 2),
            size(local, 0), size(local, 1), size(local, 2), bit(localIsDerived), passes,
            bit(explicit), bit(sharedMemory && settings.sharedMemory()), bit(profiled),
            bit(settings.fastMath() && !isExact), bit(settings.isEnabled(Optimisation.PROOFS)),
            bit(settings.isEnabled(Optimisation.PERMUTE)),
            bit(settings.isEnabled(Optimisation.BLOCK)), bit(settings.isEnabled(Optimisation.VECTORIZE)),
            bit(device != null && DeviceChoice.names(scope != null ? scope.terms() : settings.device(), device)),
            bit(settings.reorder() && !isExact), settings.tuneAfterMilliseconds(),
            bit(settings.isEnabled(Optimisation.OVERLAP)),
        };
        encoding = new Encoding(settings, scope, device, ints);
        return ints;
    }

    boolean isExplicit() {
        return explicit;
    }

    /**
     * Saves native code a call back into Java where it can.
     *
     * @param isRepeat whether nothing is likely to need building, so that pass 0 may be announced at once
     * @return this, or null if its gate has nothing more to hear
     */
    Launch gatekeeper(boolean isRepeat) {
        if (gate != null && isRepeat && passes == 1) {
            gate.test(0);
            return null;
        }
        return gate == null ? null : this;
    }

    /** Called from native code. */
    boolean mayStart(int pass) {
        return gate.test(pass);
    }

    private static int size(int[] sizes, int dimension) {
        return dimension < sizes.length ? sizes[dimension] : 1;
    }

    private static int bit(boolean value) {
        return value ? 1 : 0;
    }
}
