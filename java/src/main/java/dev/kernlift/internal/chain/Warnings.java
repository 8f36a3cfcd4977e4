package dev.kernlift.internal.chain;

import dev.kernlift.Attempt;
import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.NativeLibrary;
import dev.kernlift.internal.base.Printable;
import dev.kernlift.internal.device.Devices;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Level;

/** Tells the user, briefly and once, why a class did not run where it should have. A healthy run never loads this. */
public final class Warnings {
    private static final int RACE = 120;
    private static final int LOST_TOTAL = 121;
    private static final int UNLISTED_DRIVER = 208;
    private static final int MOST_REASONS = 8;
    private static final AtomicBoolean MENTIONED_UNLISTED = new AtomicBoolean();
    private static final ClassValue<Set<Object>> GIVEN = new ClassValue<>() {
        @Override
        protected Set<Object> computeValue(Class<?> type) {
            return ConcurrentHashMap.newKeySet();
        }
    };

    private Warnings() {
    }

    /** True only the first time that it is asked of a class and a topic. */
    public static boolean isFirst(Class<?> type, String topic) {
        return GIVEN.get(type).add(topic);
    }

    /** Logs one diagnostic as a warning. */
    public static void give(Diagnostic diagnostic) {
        StringBuilder text = new StringBuilder();
        describe(text, "", List.of(diagnostic));
        log(Level.WARNING, text.toString().strip());
    }

    /** Logs a sentence and its reasons as one warning. */
    public static void give(String headline, List<Diagnostic> reasons) {
        StringBuilder text = new StringBuilder(headline);
        describe(text, "\n  ", reasons);
        log(Level.WARNING, text.toString());
    }

    /** Whether it tells of code that runs, but cannot do what it seems to be meant for. */
    public static boolean isMistake(Diagnostic diagnostic) {
        return diagnostic.code() == RACE || diagnostic.code() == LOST_TOTAL;
    }

    /**
     * Warns once for each class and place that it lands on, so that a later fall to a slower place is heard too, and
     * once for each mistake in its code.
     */
    static void giveOnce(Job job, Step lastPlace, List<Attempt> attempts, List<Diagnostic> notes) {
        // Without the native library the news is the same for every class.
        boolean general = !notes.isEmpty() && !NativeLibrary.isLoaded();
        boolean isNews = isFirst(general ? NativeLibrary.class : job.codeClass(), lastPlace.description());
        for (Diagnostic remark : attempts.get(attempts.size() - 1).diagnostics()) {
            isNews |= isMistake(remark) && isFirst(job.codeClass(), remark.code() + " " + where(remark.path()));
        }
        if (!isNews) {
            return;
        }
        StringBuilder text = new StringBuilder(job.name()).append(" runs on ");
        text.append(lastPlace.description()).append('.');
        describe(text, "\n  ", notes);
        for (Attempt attempt : attempts) {
            List<Diagnostic> reasons = attempt.diagnostics();
            if (!attempt.ran()) {
                boolean refusal = !reasons.isEmpty() && reasons.get(0).stage() == Diagnostic.Stage.TRANSLATION;
                text.append("\n  ").append(refusal ? "No device can run it" : attempt.device() + " failed").append(':');
            }
            describe(text, attempt.ran() ? "\n  " : "\n    ", reasons);
        }
        log(Level.WARNING, text.toString());
    }

    /** Says, once in a process, which drivers were opened without the loader; and gives those findings. */
    static List<Diagnostic> mentionUnlistedDrivers(Job job) {
        if (MENTIONED_UNLISTED.compareAndSet(false, true)) {
            StringBuilder text = new StringBuilder();
            describe(text, "\n", Unlisted.FINDINGS);
            log(Level.INFO, text.toString().strip());
        }
        return Unlisted.FINDINGS;
    }

    private static void describe(StringBuilder text, String lineStart, List<Diagnostic> diagnostics) {
        List<String> remedies = new ArrayList<>();
        for (Diagnostic diagnostic : diagnostics.subList(0, Math.min(MOST_REASONS, diagnostics.size()))) {
            text.append(lineStart).append("KL").append(diagnostic.code()).append(' ').append(where(diagnostic.path()));
            text.append(diagnostic.cause());
            String more = (lineStart.isEmpty() ? "\n" : lineStart) + "  ";
            String gist = gist(diagnostic.log());
            if (!diagnostic.cause().contains(gist)) {
                text.append(more).append("Log: ").append(gist);
                text.append(gist.equals(diagnostic.log().strip()) ? "" : " [...]");
            }
            if (!diagnostic.sourceFile().isEmpty()) {
                text.append(more).append("Source: ").append(diagnostic.sourceFile());
            }
            if (!diagnostic.remedy().isEmpty() && !remedies.contains(diagnostic.remedy())) {
                remedies.add(diagnostic.remedy());
                text.append(more).append("Remedy: ").append(diagnostic.remedy());
            }
        }
        if (diagnostics.size() > MOST_REASONS) {
            text.append(lineStart).append("and ").append(diagnostics.size() - MOST_REASONS);
            text.append(" more; Kernlift.lastExecution has them all");
        }
    }

    /** Such as {@code Tree.java:41 (run > depth): }. */
    private static String where(List<StackTraceElement> path) {
        if (path.isEmpty()) {
            return "";
        }
        StackTraceElement top = path.get(0);
        StringBuilder text = new StringBuilder(top.getFileName() != null ? top.getFileName() : top.getClassName());
        text.append(top.getLineNumber() > 0 ? ":" + top.getLineNumber() : "").append(" (");
        for (int index = path.size() - 1; index >= 0; index--) {
            text.append(path.get(index).getMethodName()).append(index > 0 ? " > " : "): ");
        }
        return text.toString();
    }

    /** The first line of a log that speaks of an error, or else its first line. */
    private static String gist(String log) {
        String[] lines = log.strip().split("\\R");
        String gist = lines[0];
        for (int index = lines.length - 1; index >= 0; index--) {
            gist = lines[index].contains("error") ? lines[index] : gist;
        }
        return gist.strip();
    }

    /** Names Kernlift as the source, where the logger would name this method. */
    private static void log(Level level, String text) {
        Log.logger().logp(level, "Kernlift", null, Printable.of(text));
    }

    private static final class Unlisted {
        static final List<Diagnostic> FINDINGS = find();

        private static List<Diagnostic> find() {
            List<Diagnostic> findings = new ArrayList<>();
            for (Diagnostic finding : Devices.diagnostics()) {
                if (finding.code() == UNLISTED_DRIVER) {
                    findings.add(finding);
                }
            }
            return List.copyOf(findings);
        }
    }
}
