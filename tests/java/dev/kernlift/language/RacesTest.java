package dev.kernlift.language;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import dev.kernlift.Diagnostic;
import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import dev.kernlift.testing.OnDevice;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a launch says of a kernel that races. The kinds of race are in tests/check/races. */
class RacesTest {
    private final Logger logger = Logger.getLogger("dev.kernlift");
    private final List<String> warnings = new ArrayList<>();
    private final Handler handler = new Handler() {
        @Override
        public void publish(LogRecord record) {
            if (record.getMessage().contains("KL12")) {
                warnings.add(record.getMessage());
            }
        }

        @Override
        public void flush() {
        }

        @Override
        public void close() {
        }
    };

    static final class Summing extends Kernel {
        final float[] x = new float[1000];
        float[] s = new float[1];

        @Override
        public void run() {
            s[0] += x[getGlobalId()];
        }
    }

    @BeforeEach
    void listen() {
        logger.addHandler(handler);
    }

    @AfterEach
    void stopListening() {
        logger.removeHandler(handler);
    }

    @Test
    void theFirstLaunchOfSeveralItemsWarnsAndNoOtherDoes() {
        Summing kernel = OnDevice.execute(new Summing(), 1);
        assertEquals(List.of(), warnings);
        OnDevice.execute(kernel, 1000);
        List<Diagnostic> recorded = Kernlift.lastExecution(kernel).orElseThrow().ranOn().orElseThrow().diagnostics();
        // A driver's flaws may be remarked on too.
        assertEquals(List.of(120), recorded.stream().map(Diagnostic::code).filter(code -> code < 300).toList());
        OnDevice.execute(kernel, 1000);
        OnDevice.execute(new Summing(), 500);
        kernel.s = kernel.x;
        OnDevice.execute(kernel, 1000);
        assertEquals(1, warnings.size(), warnings.toString());
        assertContains(warnings.get(0), "KL120 RacesTest.java:", "same place in s ", "Parallel.sumDouble");
    }

    @Test
    void aLambdaWarnsOnce() {
        long[] total = new long[1];
        for (int call = 0; call < 3; call++) {
            Parallel.forEach(1000, i -> total[0] += i);
            assertTrue(Kernlift.lastExecution().orElseThrow().ranOn().orElseThrow().place().isOpenCl());
        }
        assertEquals(1, warnings.size(), warnings.toString());
        assertContains(warnings.get(0), "KL120 RacesTest.java:", "AtomicLong");
    }

    @Test
    void aTotalIsLostWithOneWorkItemToo() {
        OnDevice.execute(new Kernel() {
            int total;

            @Override
            public void run() {
                total++;
            }
        }, 1);
        assertEquals(1, warnings.size(), warnings.toString());
        assertContains(warnings.get(0), "KL121 RacesTest.java:");
    }

    @Test
    void aTotalInTheKernelsOwnFieldIsReportedAsLost() {
        OnDevice.execute(new Kernel() {
            int total;

            @Override
            public void run() {
                total += getGlobalId();
            }
        }, 64);
        assertEquals(1, warnings.size(), warnings.toString());
        assertContains(warnings.get(0), "KL121 RacesTest.java:", "field total ");
    }
}
