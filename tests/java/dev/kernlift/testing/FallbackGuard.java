package dev.kernlift.testing;

import com.aparapi.Config;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/**
 * Fails any test in which a kernel or a lambda falls back to Java, in this JVM or in a {@link ChildJvm}, unless it
 * is marked {@link FallsBack}. JUnit finds it as a service, so it guards every test.
 */
public final class FallbackGuard extends Handler
        implements BeforeEachCallback, AfterEachCallback, TestExecutionExceptionHandler {
    private static final Pattern FALLBACK = Pattern.compile(" runs on the (Java thread pool|calling Java thread)");

    private final Logger logger = Logger.getLogger(Config.getLoggerName());
    private final List<String> heard = new CopyOnWriteArrayList<>();

    @Override
    public void beforeEach(ExtensionContext context) {
        heard.clear();
        logger.addHandler(this);
        ChildJvm.listener = heard::add;
    }

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable thrown) throws Throwable {
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            KnownLacks.skipIfAmong(List.of(cause.toString()));
        }
        KnownLacks.skipIfAmong(heard);
        throw thrown;
    }

    @Override
    public void afterEach(ExtensionContext context) {
        logger.removeHandler(this);
        if (context.getRequiredTestMethod().isAnnotationPresent(FallsBack.class)
                || context.getRequiredTestClass().isAnnotationPresent(FallsBack.class)) {
            return;
        }
        for (String text : heard) {
            if (FALLBACK.matcher(text).find()) {
                KnownLacks.skipIfAmong(List.of(text));
                throw new AssertionError("the test fell back to Java, and is not marked @FallsBack:\n" + text);
            }
        }
    }

    @Override
    public void publish(LogRecord record) {
        heard.add(record.getMessage());
    }

    @Override
    public void flush() {
    }

    @Override
    public void close() {
    }
}
