package cluster;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.internal.kernel.KernelManager;
import com.aparapi.internal.kernel.ProfilingEvent;
import dev.kernlift.Kernlift;
import dev.kernlift.Resident;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.logging.Logger;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.util.CollectionAccumulator;
import scala.Tuple2;

/**
 * The function for {@code mapPartitions}: from each row of blocks and column of blocks, one block of the product.
 * Kernlift builds a kernel class once in a process, so every task simply makes new kernels.
 */
record Multiplier(int size, boolean logs, CollectionAccumulator<Report> reports)
        implements FlatMapFunction<Iterator<Tuple2<Iterable<Block>, Iterable<Block>>>, Block> {
    @Override
    public Iterator<Block> call(Iterator<Tuple2<Iterable<Block>, Iterable<Block>>> partition) {
        ResourceInformation gpus = TaskContext.get().resourcesJMap().get("gpu");
        if (gpus == null) {
            throw new IllegalStateException("Spark gave this task no gpu: set spark.task.resource.gpu.amount");
        }
        List<Block> results = new ArrayList<>();
        partition.forEachRemaining(pair -> results.add(multiply(pair._1(), pair._2(), gpus.addresses()[0])));
        return results.iterator();
    }

    private Block multiply(Iterable<Block> row, Iterable<Block> column, String address) {
        // A shuffle delivers blocks in any order, and a sum of floats depends on it.
        Map<Integer, Block> lefts = new TreeMap<>();
        Map<Integer, Block> rights = new TreeMap<>();
        row.forEach(block -> lefts.put(block.column(), block));
        column.forEach(block -> rights.put(block.row(), block));
        float[] sum = new float[size * size];
        try (var kept = Resident.of(sum)) {
            lefts.forEach((k, left) -> {
                Kernel kernel = new BlockProduct(left.cells(), rights.get(k).cells(), sum, size, Gpus.at(address),
                        logs ? Logger.getGlobal() : null);
                kernel.execute(Range.create2D(size, size));
                reports.add(describe(kernel, address));
            });
        }
        return new Block(lefts.get(0).row(), rights.get(0).column(), sum);
    }

    private static Report describe(Kernel kernel, String address) {
        Device device = kernel.getTargetDevice();
        double building = KernelManager.instance().getProfile(BlockProduct.class).getDeviceProfile(device)
                .getElapsedTimeCurrentThread(ProfilingEvent.OPENCL_COMPILED.ordinal());
        return new Report(SparkEnv.get().executorId(), ProcessHandle.current().pid(), address,
                Gpus.all().indexOf(device), building > 0, Kernlift.lastExecution(kernel).orElseThrow());
    }
}
