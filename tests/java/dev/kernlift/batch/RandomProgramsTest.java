package dev.kernlift.batch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.kernlift.Kernlift;
import dev.kernlift.Parallel;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Seeded programs give in a batch what they give without one. {@code FUZZ_PROGRAMS} asks for a longer run. */
class RandomProgramsTest {
    private static String outcome(RandomProgram program, Consumer<Runnable> runner) {
        RandomProgram.State state = program.start();
        try {
            runner.accept(() -> program.run(state));
            return state.toString();
        } catch (ArithmeticException | IndexOutOfBoundsException e) {
            return state + " threw " + e;
        }
    }

    @Test
    void batchesGiveThePlainRunsResultsAndExceptions() {
        int programs = Integer.parseInt(System.getenv().getOrDefault("FUZZ_PROGRAMS", "40"));
        int threw = 0;
        int fused = 0;
        for (int seed = 0; seed < programs; seed++) {
            RandomProgram program = new RandomProgram(seed);
            String expected = outcome(program, Runnable::run);
            String[] actual = new String[1];
            String plan = Kernlift.explain(() -> actual[0] = outcome(program, Parallel::batch));
            assertEquals(expected, actual[0], "seed " + seed + ", " + program);
            threw += expected.contains("threw") ? 1 : 0;
            fused += plan.contains("is fused with") ? 1 : 0;
        }
        assertTrue(threw > 0 && threw < programs / 2 && fused > programs / 8, threw + " threw, " + fused + " fused");
    }
}
