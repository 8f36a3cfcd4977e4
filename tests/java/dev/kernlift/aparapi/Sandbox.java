package dev.kernlift.aparapi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Config;
import com.aparapi.Kernel;
import com.aparapi.internal.kernel.KernelManager;
import dev.kernlift.Diagnostic;
import dev.kernlift.Execution;
import dev.kernlift.Kernlift;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Gives each test a manager of its own, and collects the warnings that it causes in place of printing them. */
public final class Sandbox extends Handler implements BeforeEachCallback, AfterEachCallback {
    private final Logger logger = Logger.getLogger(Config.getLoggerName());
    private final List<LogRecord> records = new CopyOnWriteArrayList<>();
    private KernelManager earlier;

    /** Counts each item's visits, and runs on any device. */
    static class Counting extends Kernel {
        final int[] visits = new int[64];

        @Override
        public void run() {
            visits[getGlobalId()]++;
        }

        void assertVisited(int times) {
            assertArrayEquals(IntStream.range(0, 64).map(i -> times).toArray(), visits);
        }
    }

    /** Does the same under a lock, which no device can take. */
    static class Untranslatable extends Counting {
        @Override
        public void run() {
            synchronized (visits) {
                super.run();
            }
        }
    }

    static Execution record(Kernel kernel) {
        return Kernlift.lastExecution(kernel).orElseThrow();
    }

    static List<Integer> codes(List<Diagnostic> diagnostics) {
        return diagnostics.stream().map(Diagnostic::code).toList();
    }

    static void assertContains(String text, String... parts) {
        for (String part : parts) {
            assertTrue(text.contains(part), () -> "\"" + part + "\" is not in:\n" + text);
        }
    }

    /** The messages that name a class. */
    List<String> warningsAbout(Class<?> type) {
        return records.stream().filter(each -> each.getLevel() == Level.WARNING && each.getThrown() == null)
                .map(LogRecord::getMessage).filter(text -> text.contains(type.getName() + " ")).toList();
    }

    public List<LogRecord> records() {
        return records;
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        earlier = KernelManager.instance();
        KernelManager.setKernelManager(new KernelManager() { });
        logger.addHandler(this);
        logger.setUseParentHandlers(false);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        KernelManager.setKernelManager(earlier);
        logger.removeHandler(this);
        logger.setUseParentHandlers(true);
    }

    @Override
    public void publish(LogRecord record) {
        records.add(record);
    }

    @Override
    public void flush() {
    }

    @Override
    public void close() {
    }
}
