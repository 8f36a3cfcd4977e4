package dev.kernlift.aparapi;

import com.aparapi.Kernel;
import com.aparapi.ProfileInfo;
import dev.kernlift.Diagnostic;
import dev.kernlift.Execution;
import dev.kernlift.Kernlift;
import dev.kernlift.KernliftException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** The program of the tests that need a JVM of their own. It prints one line for each of three new kernels. */
final class Increments extends Kernel {
    private final double[] values = new double[64];

    @Override
    public void run() {
        values[getGlobalId()] += 1;
    }

    /** With an argument, the kernels are explicit. */
    public static void main(String[] arguments) {
        for (int round = 0; round < 3; round++) {
            Increments kernel = new Increments();
            kernel.setExplicit(arguments.length > 0);
            String before = kernel.getExecutionMode().name();
            try {
                kernel.execute(64).get(kernel.values);
                System.out.println(before + ">" + kernel.getExecutionMode() + " " + kernel.getTargetDevice().getType()
                        + " sum=" + Arrays.stream(kernel.values).sum() + " "
                        + summary(Kernlift.lastExecution(kernel).orElseThrow()) + events(kernel));
            } catch (KernliftException failed) {
                System.out.println("threw sum=" + Arrays.stream(kernel.values).sum() + " "
                        + summary(failed.execution()));
                System.err.println(failed.getMessage());
            }
        }
    }

    /** Such as {@code [450] GPU[300] THREAD_POOL[]}: the notes, then each attempt. */
    private static String summary(Execution record) {
        StringBuilder text = new StringBuilder(codes(record.notes()));
        record.attempts().forEach(each -> text.append(' ').append(each.place()).append(codes(each.diagnostics())));
        return text.toString();
    }

    private static String codes(List<Diagnostic> diagnostics) {
        return diagnostics.stream().map(Diagnostic::code).toList().toString();
    }

    private static String events(Kernel kernel) {
        List<ProfileInfo> events = kernel.getProfileInfo();
        return events == null ? "" : events.stream().filter(each -> each.getEnd() >= each.getStart())
                .map(each -> " " + each.getType() + ":" + each.getLabel()).collect(Collectors.joining());
    }
}
