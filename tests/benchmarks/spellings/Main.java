package spellings;

import dev.kernlift.Parallel;
import dev.kernlift.Resident;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import suite.Suite;

/** Times the ways in which people write a matrix product, and loops over rows, and prints a table. */
public final class Main {
    private Main() {
    }

    public static void main(String[] arguments) {
        Suite suite = new Suite(arguments);
        int n = suite.isGpu() ? 2048 : 512;
        Map<String, Spelling> spellings = Spelling.all();
        System.out.println("| Spelling | Milliseconds | Over the plain product, for equal work |");
        System.out.println("|---|--:|--:|");
        double plain = measure("plain", Nests::plain, n);
        for (String name : suite.choose(spellings.keySet())) {
            Spelling spelling = spellings.get(name);
            double time = name.equals("plain") ? plain : measure(name, spelling.code, n);
            String ratio = spelling.work == 0 ? "-" : String.format(Locale.ROOT, "%.2f", time / spelling.work / plain);
            System.out.printf(Locale.ROOT, "| %s | %.3f | %s |%n", name, time, ratio);
        }
    }

    private static double measure(String name, Consumer<Nests> code, int n) {
        Nests expected = new Nests(n);
        Parallel.on("java").batch(() -> code.accept(expected));
        Nests nests = new Nests(n);
        Resident kept = Resident.of(nests);
        double time = Suite.time(nests::clear, () -> code.accept(nests));
        kept.close();
        // Fast math and sums in another order change the last bits.
        float tolerance = Boolean.getBoolean("kernlift.fastMath") || Boolean.getBoolean("kernlift.reorder") ? 0.01f : 0;
        Suite.check(name, tolerance == 0 ? Arrays.equals(nests.out, expected.out) : nests.isNear(expected, tolerance));
        return time;
    }
}
