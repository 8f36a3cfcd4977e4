package dev.kernlift.internal.device;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.SetupCodes;
import dev.kernlift.internal.settings.Settings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;

/** The OpenCL devices to try, in order, as {@code kernlift.device} has it. Immutable. */
public final class DeviceChoice {
    /** Best first. */
    public static final Comparator<DeviceInfo> DEFAULT_ORDER = new DefaultOrder();
    private static final String JAVA = Settings.JAVA;
    private static final List<String> TYPES = List.of("gpu", "cpu", "accelerator");
    /** The ways in which people leave the choice to Kernlift. */
    private static final List<String> AUTOMATIC =
            List.of("auto", "automatic", "default", "best", "any", "all", "opencl");

    private final String source;
    private final List<DeviceInfo> devices;
    private final boolean explicit;
    private final boolean namesJava;
    private final List<Diagnostic> problems;

    /** Chooses among {@code ranked}, which is in the default order, by terms in lower case. */
    public DeviceChoice(List<String> terms, List<DeviceInfo> ranked) {
        this("kernlift.device", terms, ranked);
    }

    /** The same for terms that were given to something else. */
    DeviceChoice(String source, List<String> terms, List<DeviceInfo> ranked) {
        this.source = source;
        explicit = !terms.isEmpty() && !AUTOMATIC.contains(terms.get(0));
        namesJava = terms.contains(JAVA);
        Set<DeviceInfo> chosen = new LinkedHashSet<>();
        List<DeviceInfo> emulators = new ArrayList<>();
        List<String> unmatched = new ArrayList<>();
        List<String> wanted = terms.isEmpty() ? AUTOMATIC.subList(0, 1) : terms;
        for (String term : namesJava ? wanted.subList(0, wanted.indexOf(JAVA)) : wanted) {
            List<DeviceInfo> byName = withIdOrName(term, ranked);
            List<DeviceInfo> ofKind = byName.isEmpty() ? ofKind(term, ranked) : List.of();
            if (byName.isEmpty() && ofKind.isEmpty() && !AUTOMATIC.contains(term)) {
                unmatched.add(term);
            }
            chosen.addAll(byName);
            for (DeviceInfo device : ofKind) {
                (device.isEmulator() ? emulators : chosen).add(device);
            }
        }
        // An emulator that calls itself a GPU must not get ahead of a real CPU in "gpu,cpu".
        chosen.addAll(emulators);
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
        ranked.sort(DEFAULT_ORDER);
        return List.copyOf(ranked);
    }

    /** Only those that the setting names; without the setting, every usable device in the default order. */
    public List<DeviceInfo> devices() {
        return devices;
    }

    /**
     * Whether the terms give this device's id or part of its name, and so accept the flaws of its driver. A type, a
     * vendor and a platform only say where to look.
     */
    public static boolean names(List<String> terms, DeviceInfo device) {
        for (String term : terms) {
            if (!JAVA.equals(term) && !withIdOrName(term, List.of(device)).isEmpty()) {
                return true;
            }
        }
        return false;
    }

    /** Whether {@code kernlift.device} replaces the default order, which {@code auto} at its start does not. */
    public boolean isExplicit() {
        return explicit;
    }

    /** Whether the setting names {@code java}, which then follows {@link #devices} as a choice, not a fallback. */
    public boolean namesJava() {
        return namesJava;
    }

    /** What the terms were given to. */
    public String source() {
        return source;
    }

    /** What matched nothing, with the choices. Nothing has logged it. */
    public List<Diagnostic> problems() {
        return problems;
    }

    /** The device with that id, or else those with the term in their name. A word for a kind names none. */
    private static List<DeviceInfo> withIdOrName(String term, List<DeviceInfo> ranked) {
        List<DeviceInfo> matches = new ArrayList<>();
        if (TYPES.contains(term) || AUTOMATIC.contains(term) || looksLikeAnIndex(term)) {
            return matches;
        }
        for (DeviceInfo device : ranked) {
            if (term.equals(device.id())) {
                return List.of(device);
            }
            if (contains(device.name(), term)) {
                matches.add(device);
            }
        }
        return matches;
    }

    /** All devices, those of a type, or those with the term in their vendor's or platform's name. */
    private static List<DeviceInfo> ofKind(String term, List<DeviceInfo> ranked) {
        if (AUTOMATIC.contains(term)) {
            return ranked;
        }
        List<DeviceInfo> matches = new ArrayList<>();
        for (DeviceInfo device : ranked) {
            if (TYPES.contains(term) ? term.equals(device.type().label()) : isMadeBy(term, device)) {
                matches.add(device);
            }
        }
        return matches;
    }

    private static boolean isMadeBy(String term, DeviceInfo device) {
        return !looksLikeAnIndex(term) && (contains(device.vendor(), term) || contains(device.platformName(), term)
                || contains(device.platformVersion(), term));
    }

    /** Devices have no numbers, and a digit would match some model's or version's by chance. */
    private static boolean looksLikeAnIndex(String term) {
        return term.length() == 1 && Character.isDigit(term.charAt(0));
    }

    /** Drivers pad names with spaces, which nobody can be expected to count. */
    private static boolean contains(String name, String term) {
        return name.toLowerCase(Locale.ROOT).replace(" ", "").contains(term.replace(" ", ""));
    }

    private Diagnostic noMatch(List<String> terms, List<DeviceInfo> ranked) {
        StringJoiner devices = new StringJoiner(", ", "The devices are ",
                ". If one is missing, `java -jar kernlift.jar doctor` says why.");
        devices.setEmptyValue("There is no OpenCL device; `java -jar kernlift.jar doctor` says why.");
        for (DeviceInfo device : ranked) {
            devices.add(device.id() + " (" + device.name() + ")");
        }
        return new Diagnostic(SetupCodes.NO_MATCHING_DEVICE, Diagnostic.Stage.SETTINGS,
                source + " names \"" + String.join("\" and \"", terms) + "\", but OpenCL shows no "
                        + (TYPES.containsAll(terms) ? "device of that type" : "such device"),
                "The choices are auto, gpu, cpu, accelerator, java, a device's id or part of its name. " + devices);
    }

    /**
     * Discrete GPUs, integrated GPUs, accelerators, CPUs and then emulators. Among equals the larger goes first, and
     * then the id decides, never the order of platforms. Drivers call anything an accelerator, so GPUs precede them.
     */
    private static final class DefaultOrder implements Comparator<DeviceInfo> {
        @Override
        public int compare(DeviceInfo a, DeviceInfo b) {
            if (a.isEmulator() != b.isEmulator()) {
                return a.isEmulator() ? 1 : -1;
            }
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
