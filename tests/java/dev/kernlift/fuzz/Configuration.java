package dev.kernlift.fuzz;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The settings that a kernel is tried under. */
enum Configuration {
    /** With real copies, so that a copy left out wrongly shows on a CPU too. */
    OPTIMISED("-Dkernlift.sharedMemory=false"),
    PLAIN("-Dkernlift.disable=all"),
    /** On a simulator that reports invalid accesses, races and divergent barriers. */
    OCLGRIND("-Dkernlift.device=oclgrind");

    static final List<Configuration> USUAL = List.of(OPTIMISED, PLAIN);

    final String option;

    Configuration(String option) {
        this.option = option;
    }

    Map<String, String> environment() {
        if (this != OCLGRIND) {
            return Map.of();
        }
        Path driver = Stream.of("/usr/lib/oclgrind", "/usr/lib/x86_64-linux-gnu", "/usr/lib", "/usr/local/lib")
                .map(folder -> Path.of(folder, "liboclgrind-rt-icd.so")).filter(Files::exists).findFirst()
                .orElseThrow(() -> new IllegalArgumentException("Oclgrind is not installed"));
        // Optimised code holds LLVM intrinsics that Oclgrind cannot run, and may have lost a faulty access.
        return Map.of("OCL_ICD_VENDORS", driver.toString(), "OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable",
                "OCLGRIND_DATA_RACES", "1", "OCLGRIND_MAX_ERRORS", "1000000");
    }
}
