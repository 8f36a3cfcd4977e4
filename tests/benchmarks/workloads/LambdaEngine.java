package workloads;

import dev.kernlift.Attempt;
import dev.kernlift.Kernlift;
import dev.kernlift.Resident;
import java.util.stream.Stream;

/** Runs a job's lambdas. Needs Kernlift on the class path. */
final class LambdaEngine implements Engine {
    private final Lambdas job;
    private final Resident kept;

    LambdaEngine(Job job, boolean resident) {
        this.job = (Lambdas) job;
        kept = Resident.of(Stream.concat(job.inputs().stream(), job.outputs().stream()).filter(array -> resident)
                .toArray());
    }

    @Override
    public void run() {
        job.lambda();
    }

    @Override
    public String[] finish() {
        kept.close();
        Attempt ran = Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow();
        if (!ran.place().isOpenCl()) {
            return new String[] {"JTP", Main.JAVA};
        }
        // The description goes on with the device's type and driver.
        return new String[] {ran.place().name(), ran.device().replaceFirst(" \\(\\w+ on .*", "")};
    }
}
