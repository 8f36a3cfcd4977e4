package cluster;

import com.aparapi.Kernel;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import java.util.logging.Logger;

/** Adds the product of two blocks to a third. */
final class BlockProduct extends Kernel {
    private final float[] left;
    private final float[] right;
    private final float[] result;
    private final int size;
    private final Device assigned;
    /** No device can run a logger, so a kernel that has a log falls back to Java. */
    private final Logger log;

    BlockProduct(float[] left, float[] right, float[] result, int size, Device assigned, Logger log) {
        this.left = left;
        this.right = right;
        this.result = result;
        this.size = size;
        this.assigned = assigned;
        this.log = log;
    }

    @Override
    public void run() {
        int row = getGlobalId(1);
        int column = getGlobalId(0);
        float sum = result[row * size + column];
        for (int k = 0; k < size; k++) {
            sum += left[row * size + k] * right[k * size + column];
        }
        result[row * size + column] = sum;
        if (log != null && Float.isNaN(sum)) {
            log.warning("a cell is not a number");
        }
    }

    /** The machine's other GPUs belong to other tasks, so Java comes next. */
    @Override
    public boolean isAllowDevice(Device device) {
        return device.equals(assigned) || !(device instanceof OpenCLDevice);
    }
}
