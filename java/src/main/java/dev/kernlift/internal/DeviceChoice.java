package dev.kernlift.internal;

import dev.kernlift.Diagnostic;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** The OpenCL devices to try, in order, as {@code kernlift.device} has it. Immutable. */
public final class DeviceChoice {
    public static final String JAVA = "java";
    private static final List<String> TYPES = List.of("gpu", "cpu", "accelerator");

    private final List<DeviceInfo> devices;
    private final boolean explicit;
    private final boolean namesJava;
    private final List<Diagnostic> problems;

    /** Chooses among {@code ranked}, which is in the default order, by terms in lower case. */
    public DeviceChoice(List<String> terms, List<DeviceInfo> ranked) {
        explicit = !terms.isEmpty();
        namesJava = terms.contains(JAVA);
        List<DeviceInfo> chosen = new ArrayList<>(explicit ? List.of() : ranked);
        List<String> unmatched = new ArrayList<>();
        for (String term : namesJava ? terms.subList(0, terms.indexOf(JAVA)) : terms) {
            List<DeviceInfo> matches = matches(term, ranked);
            if (matches.isEmpty()) {
                unmatched.add(term);
            }
            matches.removeAll(chosen);
            chosen.addAll(matches);
        }
        // "gpu,cpu" is meant for machines with no GPU too, but a name that matches nothing may be misspelt.
        if (!chosen.isEmpty() || namesJava) {
            unmatched.removeAll(TYPES);
        }
        devices = List.copyOf(chosen);
        problems = unmatched.isEmpty() ? List.of() : List.of(noMatch(unmatched, ranked));
    }

    /** The usable devices in the default order. */
    public static List<DeviceInfo> rank(List<DeviceInfo> all) {
        List<DeviceInfo> ranked = new ArrayList<>();
        for (DeviceInfo device : all) {
            if (device.isUsable()) {
                ranked.add(device);
            }
        }
        ranked.sort(new DefaultOrder());
        return List.copyOf(ranked);
    }

    /** Only those that the setting names; without the setting, every usable device in the default order. */
    public List<DeviceInfo> devices() {
        return devices;
    }

    /** Whether {@code kernlift.device} is set. */
    public boolean isExplicit() {
        return explicit;
    }

    /** Whether the setting names {@code java}, which then follows {@link #devices} as a choice, not a fallback. */
    public boolean namesJava() {
        return namesJava;
    }

    /** What matched nothing, with the choices. Nothing has logged it. */
    public List<Diagnostic> problems() {
        return problems;
    }

    /** By type, else by id, else by part of the device's, vendor's or platform's name. */
    private static List<DeviceInfo> matches(String term, List<DeviceInfo> ranked) {
        List<DeviceInfo> exact = new ArrayList<>();
        List<DeviceInfo> byName = new ArrayList<>();
        List<DeviceInfo> byMaker = new ArrayList<>();
        for (DeviceInfo device : ranked) {
            if (term.equals(device.type().label()) || term.equals(device.id())) {
                exact.add(device);
            } else if (contains(device.name(), term)) {
                byName.add(device);
            } else if (contains(device.vendor(), term) || contains(device.platformName(), term)
                    || contains(device.platformVersion(), term)) {
                byMaker.add(device);
            }
        }
        if (TYPES.contains(term) || !exact.isEmpty() || looksLikeAnIndex(term)) {
            return exact;
        }
        return byName.isEmpty() ? byMaker : byName;
    }

    /** Devices have no numbers, and a digit would match some model's or version's by chance. */
    private static boolean looksLikeAnIndex(String term) {
        return term.length() == 1 && Character.isDigit(term.charAt(0));
    }

    /** Drivers pad names with spaces, which nobody can be expected to count. */
    private static boolean contains(String name, String term) {
        return name.toLowerCase(Locale.ROOT).replace(" ", "").contains(term.replace(" ", ""));
    }

    private static Diagnostic noMatch(List<String> terms, List<DeviceInfo> ranked) {
        StringJoiner devices = new StringJoiner(", ", "The devices are ",
                ". If one is missing, `java -jar kernlift.jar doctor` says why.");
        devices.setEmptyValue("There is no OpenCL device; `java -jar kernlift.jar doctor` says why.");
        for (DeviceInfo device : ranked) {
            devices.add(device.id() + " (" + device.name() + ")");
        }
        return new Diagnostic(SetupCodes.NO_MATCHING_DEVICE, Diagnostic.Stage.SETTINGS,
                "kernlift.device names \"" + String.join("\" and \"", terms) + "\", but OpenCL shows no "
                        + (TYPES.containsAll(terms) ? "device of that type" : "such device"),
                "The choices are gpu, cpu, accelerator, java, a device's id or part of its name. " + devices);
    }

    /** Accelerators, discrete GPUs, integrated GPUs, CPUs; then the larger; then by id, never by platform order. */
    private static final class DefaultOrder implements Comparator<DeviceInfo> {
        @Override
        public int compare(DeviceInfo a, DeviceInfo b) {
            if (a.type() != b.type()) {
                return a.type().compareTo(b.type());
            }
            if (a.type() != DeviceInfo.Type.CPU && a.hasUnifiedMemory() != b.hasUnifiedMemory()) {
                return a.hasUnifiedMemory() ? 1 : -1;
            }
            int bySize = Integer.compare(b.computeUnits(), a.computeUnits());
            return bySize != 0 ? bySize : a.id().compareTo(b.id());
        }
    }
}
