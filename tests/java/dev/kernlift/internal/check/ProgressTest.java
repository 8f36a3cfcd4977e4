package dev.kernlift.internal.check;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class ProgressTest {
    @Test
    void aStepThatTakesLongIsRepeated() throws InterruptedException {
        BlockingQueue<String> lines = new LinkedBlockingQueue<>();
        PrintStream out = new PrintStream(OutputStream.nullOutputStream()) {
            @Override
            public void println(String line) {
                lines.add(line);
            }
        };
        try (Progress progress = new Progress(out, Duration.ofMillis(1))) {
            progress.set("Checking class 1 of 2");
            String line = lines.take();
            while ("Starting".equals(line)) {
                line = lines.take();
            }
            assertEquals("Checking class 1 of 2", line);
            assertEquals(line, lines.take());
        }
    }
}
