package dev.kernlift.fuzz;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.exception.AparapiKernelFailedException;
import dev.kernlift.Kernlift;
import dev.kernlift.Resident;
import dev.kernlift.fuzz.Verdict.Kind;
import dev.kernlift.fuzz.subject.Subject;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs one generated kernel on the device and its twin in plain Java, round by round, and compares the two. */
public final class Trial {
    private static final Pattern ITEM = Pattern.compile("[Ww]ork item \\(?(\\d+)(?:, (\\d+))?(?:, (\\d+))?");
    private static final Pattern APPLIED = Pattern.compile("(?m)^  ([a-z -]+): applied");

    /** Ends a trial. */
    private static final class Difference extends Exception {
        private static final long serialVersionUID = 1;
        private final Kind kind;

        Difference(Kind kind, String detail) {
            super(detail);
            this.kind = kind;
        }
    }

    private final Subject subject;
    private final Subject twin;
    private final Kernel kernel;
    private final Set<List<Object>> stored = new HashSet<>();
    /** The checks of resident indices may be proved from their range. */
    private final boolean isResident;
    private int round;
    private int faultsCompared;
    private List<String> optimisations = List.of();

    private Trial(Subject subject, Subject twin) {
        this.subject = subject;
        this.twin = twin;
        kernel = (Kernel) subject;
        isResident = new SplittableRandom(subject.getClass().getName().hashCode()).nextBoolean();
    }

    /** Answers each line of standard input, a class's name and its folder with a tab between, with a verdict. */
    public static void main(String[] args) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            String[] request = line.split("\t", 2);
            System.out.println("\n" + judge(request[0], Path.of(request[1])).toLine());
        }
    }

    private static Verdict judge(String name, Path folder) throws IOException {
        URL[] path = {folder.toUri().toURL()};
        // Two loaders, so that the twins share no statics.
        try (URLClassLoader first = new URLClassLoader(path); URLClassLoader second = new URLClassLoader(path)) {
            return new Trial(instantiate(name, first), instantiate(name, second)).run();
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            return new Verdict(Kind.BAD_KERNEL, stackTrace(e));
        }
    }

    private static Subject instantiate(String name, ClassLoader loader) throws ReflectiveOperationException {
        loader.setDefaultAssertionStatus(true);
        return (Subject) loader.loadClass(name).getConstructor().newInstance();
    }

    private Verdict run() {
        try {
            for (round = 0; round < subject.rounds(); round++) {
                runRound();
            }
            String device = ((OpenCLDevice) kernel.getTargetDevice()).getName();
            return new Verdict(Kind.PASSED, device, faultsCompared, optimisations);
        } catch (Difference difference) {
            return new Verdict(difference.kind, "round " + round + ": " + difference.getMessage());
        } finally {
            kernel.dispose();
        }
    }

    /**
     * A launch reports one fault and leaves its results open. So each different fault gets a launch in which the others
     * are skipped, and the results come from one in which all are.
     */
    private void runRound() throws Difference {
        twin.prepare(round);
        Map<List<Integer>, Throwable> faults = Oracle.run(twin, stored);
        if (!faults.isEmpty()) {
            launch(Set.of(), faults);
            if (!prepare(twin, faults.keySet())) {
                return;
            }
            Set<List<String>> stacks = new HashSet<>();
            for (List<Integer> item : faults.keySet()) {
                if (stacks.add(stack(faults.get(item)))) {
                    List<List<Integer>> others = faults.keySet().stream().filter(each -> !each.equals(item)).toList();
                    launch(others, Map.of(item, faults.get(item)));
                }
            }
            Oracle.run(twin, stored);
        }
        launch(faults.keySet(), Map.of());
        if (round == 0) {
            optimisations = APPLIED.matcher(Kernlift.explain(kernel, range())).results().map(each -> each.group(1))
                    .toList();
        }
        Oracle.settleResultFields(subject, twin, stored);
        String difference = Graphs.difference(subject, twin);
        if (difference != null) {
            throw new Difference(Kind.WRONG_VALUE, difference);
        }
    }

    private boolean prepare(Subject target, Collection<List<Integer>> skipped) {
        target.prepare(round);
        return skipped.stream().allMatch(item -> target.skip(item.get(0), item.get(1), item.get(2)));
    }

    @SuppressWarnings("try")
    private void launch(Collection<List<Integer>> skipped, Map<List<Integer>, Throwable> expected) throws Difference {
        prepare(subject, skipped);
        try (Resident kept = isResident ? Resident.of(kernel) : null) {
            kernel.execute(range(), subject.groupSize() > 0 ? 1 : subject.steps());
        } catch (RuntimeException | Error failure) {
            compareFault(failure, expected);
            return;
        }
        requireDevice();
        if (!expected.isEmpty()) {
            List<Integer> item = expected.keySet().iterator().next();
            throw new Difference(Kind.WRONG_EXCEPTION,
                    "none, but item " + item + " throws " + describe(expected.get(item)));
        }
    }

    private Range range() {
        int[] sizes = subject.sizes();
        return switch (sizes.length) {
            case 1 -> subject.groupSize() > 0 ? Range.create(sizes[0], subject.groupSize()) : Range.create(sizes[0]);
            case 2 -> Range.create2D(sizes[0], sizes[1]);
            default -> Range.create3D(sizes[0], sizes[1], sizes[2]);
        };
    }

    private void compareFault(Throwable failure, Map<List<Integer>, Throwable> expected) throws Difference {
        Matcher named = ITEM.matcher(String.valueOf(failure.getMessage()));
        if (!(failure instanceof AparapiKernelFailedException) || failure.getCause() == null || !named.find()) {
            throw new Difference(Kind.REFUSED, failure instanceof AparapiKernelFailedException
                    ? failure.getMessage() : stackTrace(failure));
        }
        requireDevice();
        List<Integer> item = List.of(id(named, 1), id(named, 2), id(named, 3));
        Throwable got = failure.getCause();
        Throwable want = expected.get(item);
        if (want == null || !got.getClass().getName().equals(want.getClass().getName())
                || isSpecified(want) && !String.valueOf(got.getMessage()).equals(String.valueOf(want.getMessage()))
                || !stack(got).equals(stack(want))) {
            throw new Difference(Kind.WRONG_EXCEPTION, "item " + item + " threw " + describe(got) + "\nJava throws "
                    + (want == null ? "nothing" : describe(want)));
        }
        faultsCompared++;
    }

    private void requireDevice() throws Difference {
        if (!(kernel.getTargetDevice() instanceof OpenCLDevice)) {
            throw new Difference(Kind.REFUSED, "ran on " + kernel.getTargetDevice());
        }
    }

    private static int id(Matcher named, int group) {
        return named.group(group) == null ? 0 : Integer.parseInt(named.group(group));
    }

    /** Messages that describe the JVM's own view of nulls, classes and library calls are not promised. */
    private boolean isSpecified(Throwable fault) {
        return fault instanceof ArithmeticException || isGenerated(fault.getStackTrace()[0])
                && !(fault instanceof NullPointerException || fault instanceof ClassCastException);
    }

    /** The generated frames below {@code run()}, which the twin lacks. A tail call leaves no frame on a device. */
    private List<String> stack(Throwable fault) {
        List<String> frames = new ArrayList<>();
        String last = "";
        for (StackTraceElement frame : fault.getStackTrace()) {
            String method = frame.getClassName() + "." + frame.getMethodName();
            if (isGenerated(frame) && !frame.getMethodName().equals("run")
                    && !(method.equals(last) && frame.getMethodName().startsWith("recur"))) {
                frames.add(method + ":" + frame.getLineNumber());
            }
            last = method;
        }
        return frames;
    }

    private boolean isGenerated(StackTraceElement frame) {
        return frame.getClassName().startsWith(subject.getClass().getName());
    }

    private String describe(Throwable fault) {
        return fault + " at " + stack(fault);
    }

    private static String stackTrace(Throwable failure) {
        StringWriter text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        return text.toString();
    }
}
