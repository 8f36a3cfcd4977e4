package runner;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** One column of the table. */
enum Contender {
    KERNLIFT("Kernlift", "kernel"),
    APARAPI("Aparapi", "kernel"),
    HAND("By hand", "hand"),
    CLBLAST("CLBlast", "clblast"),
    STREAMS("Streams", "stream"),
    JAVA("Kernlift in Java", "kernel"),
    // Only the results of whole programs have these two.
    CUDA("CUDA", ""),
    PYTORCH("PyTorch", ""),
    /** Kernlift again, with ten times the work. It has a table of its own. */
    TENFOLD("Kernlift, tenfold", "kernel");

    final String title;
    /** As {@code workloads.Main} names it. */
    final String engine;

    Contender(String title, String engine) {
        this.title = title;
        this.engine = engine;
    }

    static Optional<Contender> withId(String id) {
        return Arrays.stream(values()).filter(contender -> contender.id().equalsIgnoreCase(id.strip())).findFirst();
    }

    String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean isKernlift() {
        return this == KERNLIFT || this == TENFOLD || this == JAVA;
    }

    boolean runsInJava() {
        return this == STREAMS || this == JAVA;
    }

    /** Only the libraries have a first launch, and a hand-written program makes no kernel objects. */
    boolean enters(Workload workload) {
        if (workload.job().startsWith("lambda-")) {
            // Its kernel's row has the other peers.
            return isKernlift() || runsInJava();
        }
        return switch (this) {
            case HAND -> !workload.isColdStart() && !workload.job().equals("new-kernel");
            case STREAMS -> !workload.isColdStart();
            case CLBLAST -> workload.job().equals("matmul") && workload.isResident();
            default -> true;
        };
    }

    /** The folder that it needs beside Kernlift's jar. */
    Optional<String> folder() {
        return switch (this) {
            case APARAPI -> Optional.of("aparapi");
            case HAND, CLBLAST -> Optional.of("by_hand");
            default -> Optional.empty();
        };
    }
}
