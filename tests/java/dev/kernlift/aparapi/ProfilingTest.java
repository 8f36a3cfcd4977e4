package dev.kernlift.aparapi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.ProfileReport;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.internal.kernel.KernelDeviceProfile;
import com.aparapi.internal.kernel.KernelProfile;
import com.aparapi.internal.kernel.ProfilingEvent;
import dev.kernlift.testing.OnDevice;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ProfilingTest {
    private static final double ROUNDING = 1e-9;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void thereAreNoFiguresBeforeAnExecute() {
        Kernel kernel = new Sandbox.Counting();
        Device pool = JavaDevice.THREAD_POOL;
        for (double time : new double[] {
            kernel.getExecutionTime(), kernel.getConversionTime(), kernel.getAccumulatedExecutionTime(),
            kernel.getAccumulatedExecutionTimeAllThreads(pool), kernel.getAccumulatedExecutionTimeCurrentThread(pool),
        }) {
            assertEquals(Double.NaN, time);
        }
        assertNull(kernel.getProfileReportLastThread(pool));
        assertNull(kernel.getProfileReportCurrentThread(pool));
    }

    @Test
    void theStagesOfAFirstExecuteAddUpAndALaterOneBuildsNothing() {
        Kernel kernel = new Sandbox.Counting() { };
        Device device = OnDevice.device();
        long start = System.nanoTime();
        OnDevice.execute(kernel, 64);
        double outside = (System.nanoTime() - start) / 1e6;
        ProfileReport first = kernel.getProfileReportCurrentThread(device).get().clone();
        double sum = 0;
        for (int stage = 1; stage < first.getNumberOfStages(); stage++) {
            boolean mayBeEmpty = stage == ProfilingEvent.PREPARE_EXECUTE.ordinal();
            assertTrue(mayBeEmpty || first.getElapsedTime(stage) > 0, first.getStageName(stage));
            sum += first.getElapsedTime(stage);
        }
        assertEquals(sum, kernel.getExecutionTime(), ROUNDING);
        assertEquals(sum - first.getElapsedTime(6), kernel.getConversionTime(), ROUNDING);
        assertTrue(sum <= outside);
        kernel.execute(Range.create(64));
        ProfileReport second = kernel.getProfileReportLastThread(device).get();
        assertEquals(List.of(1L, 2L), List.of(first.getReportId(), second.getReportId()));
        assertEquals(0, second.getElapsedTime(ProfilingEvent.OPENCL_COMPILED.ordinal()));
        assertEquals(sum + second.getExecutionTime(), kernel.getAccumulatedExecutionTime(), ROUNDING);
        assertNull(kernel.getProfileInfo());
        kernel.setExplicit(true);
        assertEquals(List.of(), kernel.getProfileInfo());
    }

    @Test
    void anObserverGetsEveryThreadsReports() {
        List<ProfileReport> reports = new CopyOnWriteArrayList<>();
        Kernel kernel = new Sandbox.Counting();
        Device pool = JavaDevice.THREAD_POOL;
        kernel.setExecutionMode(EXECUTION_MODE.JTP);
        kernel.registerProfileReportObserver((type, device, report) -> {
            assertEquals(List.of(Sandbox.Counting.class, pool), List.of(type, device));
            reports.add(report.get().clone());
        });
        kernel.execute(64);
        CompletableFuture.runAsync(() -> kernel.clone().execute(64), task -> new Thread(task).start()).join();
        assertEquals(List.of(1L, 2L), reports.stream().map(ProfileReport::getReportId).toList());
        assertEquals(Thread.currentThread().getId(), reports.get(0).getThreadId());
        assertNotEquals(reports.get(0).getThreadId(), reports.get(1).getThreadId());
        double own = reports.get(0).getExecutionTime();
        assertEquals(own, kernel.getExecutionTime());
        assertEquals(own, kernel.getAccumulatedExecutionTimeCurrentThread(pool), ROUNDING);
        assertEquals(own + reports.get(1).getExecutionTime(), kernel.getAccumulatedExecutionTimeAllThreads(pool),
                ROUNDING);
        assertNull(kernel.getProfileReportLastThread(pool));
        kernel.registerProfileReportObserver(null);
        assertEquals(2, kernel.getProfileReportLastThread(pool).get().getReportId());
        assertEquals(1, kernel.getProfileReportCurrentThread(pool).get().getReportId());
    }

    @Test
    void aReportGivesMillisecondsBetweenItsMarks() {
        ProfileReport report = new ProfileReport(1, Sandbox.Counting.class, JavaDevice.SEQUENTIAL);
        report.setProfileReport(3, IntStream.range(0, 7).mapToLong(stage -> 1_000_000L << stage).toArray());
        assertEquals(List.of(63.0, 31.0, 0.0, 4.0), List.of(report.getExecutionTime(), report.getConversionTime(),
                report.getElapsedTime(0), report.getElapsedTime(3)));
    }

    @Test
    void aDeviceProfileCanBeFedByHand() throws InterruptedException {
        var profile = new KernelDeviceProfile(
                new KernelProfile(Sandbox.Counting.class), Sandbox.Counting.class, JavaDevice.SEQUENTIAL);
        profile.onEvent(ProfilingEvent.START);
        assertEquals(Double.NaN, profile.getElapsedTimeCurrentThread(2));
        Thread.sleep(2);
        profile.onEvent(ProfilingEvent.EXECUTED);
        double executed = profile.getElapsedTimeLastThread(6);
        assertTrue(executed >= 1);
        assertEquals(0, profile.getElapsedTimeCurrentThread(0, 5));
        assertEquals(executed, profile.getCumulativeElapsedTimeCurrrentThread(ProfilingEvent.EXECUTED));
        assertEquals(executed, profile.getCumulativeElapsedTimeAllGlobal() / KernelProfile.MILLION);
        assertEquals(profile.getLastAsTableRow(), profile.getAverageAsTableRow());
        assertEquals(KernelDeviceProfile.getTableHeader().length(), profile.getCumulativeAsTableRow().length());
    }
}
