package dev.kernlift.slices;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.FallsBack;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Launches that run in slices: too large for the device, or overlapped with their copies. */
class SlicesTest {
    private static final int DEVICE_GLOBAL_MEMORY = 0x101F;
    private static final int INVALID_COMMAND_QUEUE = -36;
    private static final String OVERSIZED = "applied: the data does not fit the device at once";

    @TempDir
    Path folder;

    private FakeDriver acme() {
        return new FakeDriver(folder).platform("Acme");
    }

    private static FakeDriver small(FakeDriver device) {
        return device.computeUnits(2).maxBufferBytes(256 << 10).int64(DEVICE_GLOBAL_MEMORY, 1 << 20);
    }

    private String play(FakeDriver driver, int size, String plays) {
        return new ChildJvm(folder).drivers(driver).run(Plays.class, (size + " " + plays).split(" ")).successfulOut();
    }

    private static void assertEach(String out, String plays, String verdict) {
        for (String name : plays.split(" ")) {
            assertContains(out, name + ": Slices: " + verdict);
        }
    }

    private static void assertFaultOf(int item, String out) {
        String report = "work item " + item + " of dev.kernlift.slices.Shapes$Quotient threw "
                + "java.lang.ArithmeticException: / by zero, and 1 did not run once; ";
        assertContains(out, "fault: " + report + report);
    }

    @Test
    @FallsBack
    void dataLargerThanAGpuGoesThroughInSlices() {
        String plays = "mirror passes blur ring product planes tally tickets highest groups rows corner";
        String out = play(small(acme().gpu("Small")), 300_007, plays + " fault gather late");
        assertEach(out, plays, OVERSIZED);
        assertFaultOf(225_003, out);
        assertContains(out, "gather: true", "KL154", "KL171",
                "this read of table may touch any of the elements 0 to 300006");
        assertContains(out, "late: 300007", "it uses the value of state");
        assertTrue(out.matches("(?s).*Shapes.java:\\d+: error\\[KL171].*"), out);
    }

    @Test
    void dataLargerThanACpusBuffersGoesThroughInSlices() {
        String plays = "mirror passes blur planes";
        String out = play(small(acme().cpu("Small")), 300_007, plays + " fault");
        assertEach(out, plays, OVERSIZED);
        assertFaultOf(225_003, out);
    }

    @Test
    void copiesOverlapTheWork() {
        String plays = "mirror update tally";
        String out = play(acme().gpu("Roomy").computeUnits(2), 9_000_001, plays + " flags handles order");
        assertEach(out, plays, "applied: copies overlap the work");
        assertEach(out, "flags handles", "not applied: too little of the data");
        assertContains(out, "order: 9 launches, 0 new buffers, reads among writes; "
                + "5 launches, 0 new buffers, reads last; ");
    }

    @Test
    void overlappingCanBeSwitchedOff() {
        String out = new ChildJvm(folder).drivers(acme().gpu("Roomy")).property("kernlift.disable", "overlap")
                .run(Plays.class, "9000001", "order").successfulOut();
        // A busy machine may have a launch run in a few parts.
        assertEquals("order: " + "0 new buffers, reads last; ".repeat(2) + "\n",
                out.replaceAll("[1-4] launches, ", ""));
    }

    @Test
    @FallsBack
    void aFailureAmidOverlappedSlicesCostsNothing() {
        FakeDriver driver = acme().gpu("Dying").failFrom("clEnqueueNDRangeKernel", 5, INVALID_COMMAND_QUEUE);
        assertContains(play(driver, 9_000_001, "failure"), "failure: true", "KL302");
    }

    @Test
    void aFailureAfterResultsReplacedTheInputIsALoss() {
        FakeDriver driver = small(acme().gpu("Dying")).failFrom("clEnqueueNDRangeKernel", 6, INVALID_COMMAND_QUEUE);
        assertEquals("failure: lost [values]\n", play(driver, 300_007, "failure"));
    }

    @Test
    void aDeviceThatOthersHaveFilledGetsSlices() {
        FakeDriver driver = acme().gpu("Full").failOnly("clCreateBuffer", 1, FakeDriver.MEM_OBJECT_ALLOCATION_FAILURE);
        String out = new ChildJvm(folder).drivers(driver).property("kernlift.disable", "overlap")
                .property("kernlift.fallback", "none").run(Plays.class, "3000001", "failure").successfulOut();
        assertContains(out, "failure: true");
        assertTrue(driver.counters().log().stream().filter("clEnqueueNDRangeKernel"::equals).count() > 2);
    }

    @Test
    void anArrayOverTwoGigabytesRunsOnADeviceWithOne() {
        String out = new ChildJvm(folder).option("-Xmx3500m").variable("POCL_MEMORY_LIMIT", 1)
                .run(Plays.class, Integer.toString((1 << 28) + 1_000_003), "huge").successfulOut();
        assertContains(out, "huge: true Slices: " + OVERSIZED);
    }
}
