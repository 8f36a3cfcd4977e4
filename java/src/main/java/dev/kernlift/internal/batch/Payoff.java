package dev.kernlift.internal.batch;

import dev.kernlift.internal.device.DeviceInfo;

/**
 * Notices when a batch's arrays are released again and again before they have been reused. Plain launches are then
 * faster, since they overlap their copies with their work, and on a CPU may need no copies.
 */
final class Payoff {
    private static final int MOST_IN_VAIN = 4;
    /** So many plain launches follow, before the batch tries again. */
    private static final int RESTS = 64;

    private int launches;
    private int inVain;
    private int rests;

    boolean mayDefer() {
        return rests == 0;
    }

    void noteDeferred() {
        launches++;
    }

    void notePlainLaunch() {
        rests = Math.max(0, rests - 1);
    }

    void noteRelease(DeviceInfo device) {
        int fewestToGain = device.type() == DeviceInfo.Type.CPU ? 4 : 2;
        inVain = launches < fewestToGain ? inVain + 1 : 0;
        rests = inVain >= MOST_IN_VAIN ? RESTS : 0;
        launches = 0;
    }
}
