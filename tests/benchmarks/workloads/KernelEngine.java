package workloads;

import com.aparapi.Kernel;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;

/** Runs a job's kernel on whichever library is on the class path. */
final class KernelEngine implements Engine {
    private final Job job;
    private final boolean resident;

    KernelEngine(Job job, boolean resident) {
        this.job = job;
        this.resident = resident;
        if (resident) {
            Kernel kernel = job.kernel();
            kernel.setExplicit(true);
            for (Object array : job.inputs()) {
                if (array instanceof int[]) {
                    kernel.put((int[]) array);
                } else {
                    kernel.put((float[]) array);
                }
            }
        }
    }

    @Override
    public void run() {
        job.execute();
    }

    @Override
    public String[] finish() {
        if (resident) {
            job.outputs().forEach(array -> job.kernel().get((float[]) array));
        }
        Device target = job.kernel().getTargetDevice();
        return new String[] {target.getType().name(),
            target instanceof OpenCLDevice ? ((OpenCLDevice) target).getName().trim() : Main.JAVA};
    }
}
