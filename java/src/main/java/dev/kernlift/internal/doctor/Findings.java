package dev.kernlift.internal.doctor;

import dev.kernlift.Diagnostic;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** Which findings matter most. */
public final class Findings {
    /** An empty platform, and a driver that was loaded directly. */
    private static final List<Integer> HARMLESS = List.of(206, 208);
    /** Another finding often explains these: no ICD file, library or platform, and no such device. */
    private static final List<Integer> SYMPTOMS = List.of(213, 202, 204, 402);

    private Findings() {
    }

    public static boolean isHarmless(Diagnostic finding) {
        return HARMLESS.contains(finding.code());
    }

    /** Causes, then symptoms, then what is harmless; each once, and otherwise in the order given. */
    public static List<Diagnostic> ordered(List<Diagnostic> findings) {
        return findings.stream().distinct().sorted(Comparator.comparing(Findings::isHarmless)
                .thenComparing(finding -> SYMPTOMS.contains(finding.code()))).collect(Collectors.toList());
    }
}
