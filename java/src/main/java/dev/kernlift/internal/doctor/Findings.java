package dev.kernlift.internal.doctor;

import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.SetupCodes;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** Which findings matter most. */
public final class Findings {
    static final int LOADER_SHADOWED = 232;
    /** An empty platform, a driver that was loaded directly, and a driver for hardware that is not there. */
    private static final List<Integer> HARMLESS = List.of(206, 208, 225);
    /** What a stub ahead of the loader explains: no library, no platform, or a driver that was loaded directly. */
    private static final List<Integer> CAUSED_BY_SHADOWING = List.of(202, 204, 208, 213, 226);
    /** Another library to use: a way round a fault, unless there is no fault to mend. */
    private static final List<Integer> WAYS_ROUND =
            List.of(SetupCodes.BETTER_LIBRARY, SetupCodes.DRIVER_WITHOUT_ICD_FILE);
    /**
     * What another finding often explains: no ICD file, library or platform, a wrong word size, no such device, or
     * only a flawed one.
     */
    private static final List<Integer> SYMPTOMS =
            List.of(213, 202, 204, 223, SetupCodes.NO_MATCHING_DEVICE, SetupCodes.FLAWED_DEVICE);
    /** A setting that was ignored, which breaks no device. */
    private static final List<Integer> IGNORED = List.of(SetupCodes.UNKNOWN_SETTING, SetupCodes.BAD_SETTING_VALUE);

    private Findings() {
    }

    public static boolean isHarmless(Diagnostic finding) {
        return HARMLESS.contains(finding.code());
    }

    /** Faults, ways round, symptoms, ignored settings, what is harmless; each once, else in the order given. */
    public static List<Diagnostic> ordered(List<Diagnostic> findings) {
        boolean isShadowed = findings.stream().anyMatch(finding -> finding.code() == LOADER_SHADOWED);
        return findings.stream().filter(finding -> !isShadowed || !CAUSED_BY_SHADOWING.contains(finding.code()))
                .distinct().sorted(Comparator.comparing(Findings::isHarmless)
                .thenComparing(finding -> IGNORED.contains(finding.code()))
                .thenComparing(finding -> SYMPTOMS.contains(finding.code()))
                .thenComparing(finding -> WAYS_ROUND.contains(finding.code()))).collect(Collectors.toList());
    }
}
