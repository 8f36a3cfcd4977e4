package dev.kernlift.internal.settings;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import com.aparapi.internal.kernel.KernelRunner;
import dev.kernlift.Diagnostic;
import dev.kernlift.Parallel;
import dev.kernlift.internal.settings.Settings.Optimisation;
import dev.kernlift.testing.ChildJvm;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    @Test
    void hasDefaults() {
        Settings settings = withProperty("kernlift.fallback", " ");
        assertEquals(List.of(), settings.device());
        assertEquals(Settings.Fallback.ALL, settings.fallback());
        assertFalse(settings.fastMath());
        assertTrue(settings.sharedMemory());
        assertFalse(settings.isCacheOff());
        assertEquals("", settings.library());
        assertTrue(Arrays.stream(Optimisation.values()).allMatch(settings::isEnabled));
        assertEquals(List.of(), settings.problems());
    }

    @ParameterizedTest
    @ValueSource(strings = {"devices", "DEVICES", " Devices ", "devices\r", "\uFEFFdevices\r\n", "\"devices\"",
        "'devices'\u00A0"})
    void readsValuesAsPeopleSaveThem(String value) {
        assertEquals(Settings.Fallback.DEVICES, withProperty("kernlift.fallback", value).fallback());
        assertEquals(Settings.Fallback.DEVICES, withVariable("KERNLIFT_FALLBACK", value).fallback());
    }

    @ParameterizedTest
    @ValueSource(strings = {"kernlift.fastMath", "kernlift.fastmath", "Kernlift.fast-math", "\uFEFFkernlift.fastMath"})
    void readsNamesInAnyCase(String name) {
        assertTrue(withProperty(name, "True").fastMath());
    }

    @Test
    void ignoresTheLocale() {
        Locale usual = Locale.getDefault();
        Locale.setDefault(Locale.forLanguageTag("tr"));
        try {
            assertEquals(Settings.Fallback.DEVICES, withProperty("kernlift.fallback", "DEVICES").fallback());
            assertEquals(List.of("nvidia"), withVariable("KERNLIFT_DEVICE", "NVIDIA").device());
        } finally {
            Locale.setDefault(usual);
        }
    }

    @Test
    void prefersAPropertyToAVariable() {
        Properties properties = new Properties();
        properties.setProperty("kernlift.device", " GPU ,, Radeon RX ");
        Settings settings = new Settings(properties, Map.of("KERNLIFT_DEVICE", "cpu", "KERNLIFT_SHARED_MEMORY", "0"));
        assertEquals(List.of("gpu", "radeon rx"), settings.device());
        assertFalse(settings.sharedMemory());
        assertEquals(List.of(), settings.problems());
    }

    @Test
    void keepsPathsAsTheyAre() {
        assertEquals("/My Drivers/a,b=\u00e9.so",
                withProperty("kernlift.library", "/My Drivers/a,b=\u00e9.so\r").library());
        assertEquals(System.getProperty("user.home") + "/K", withProperty("kernlift.cache", "~/K").cacheFolder());
        assertTrue(withProperty("kernlift.cache", " OFF").isCacheOff());
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", "None", "no", "0", "DISABLED", "off"})
    void aWordForNoIsNeverAPath(String no) {
        assertTrue(withProperty("kernlift.cache", no).isCacheOff());
        assertEquals("./" + no, withProperty("kernlift.cache", "./" + no).cacheFolder());
        assertEquals("", withProperty("kernlift.hostRoot", no).hostRoot());
        assertEquals(Settings.Fallback.NONE, withProperty("kernlift.fallback", no).fallback());
        assertEquals(List.of(), withProperty("kernlift.disable", no).problems());
        Settings library = withVariable("KERNLIFT_LIBRARY", no);
        assertEquals("", library.library());
        assertContains(problem(library), "KL401", "KERNLIFT_LIBRARY takes a path", "kernlift.device=java");
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "On", "yes", "1", "enabled", "default", "AUTO"})
    void aWordForYesOrForTheDefaultGivesTheDefault(String yes) {
        Settings settings = new Settings(new Properties(), Map.of("KERNLIFT_CACHE", yes, "KERNLIFT_LIBRARY", yes,
                "KERNLIFT_HOST_ROOT", yes, "KERNLIFT_FALLBACK", yes, "KERNLIFT_SHARED_MEMORY", yes));
        assertEquals(List.of(false, "", "", "", Settings.Fallback.ALL, true, List.of()),
                List.of(settings.isCacheOff(), settings.cacheFolder(), settings.library(), settings.hostRoot(),
                        settings.fallback(), settings.sharedMemory(), settings.problems()));
    }

    @Test
    void aparapisSwitchTurnsTheCacheOff() {
        Settings settings = withProperty("kernlift.cache", "/cache");
        KernelRunner.BINARY_CACHING_DISABLED = true;
        try {
            assertEquals("", CacheFolder.path(settings));
        } finally {
            KernelRunner.BINARY_CACHING_DISABLED = false;
        }
        assertEquals("/cache", CacheFolder.path(settings));
    }

    @Test
    void aFlagWithoutAValueIsReported() {
        Settings settings = withProperty("kernlift.fastMath", "");
        assertFalse(settings.fastMath());
        assertContains(problem(settings), "KL401", "has no value", "-Dkernlift.fastMath=true");
        assertEquals(List.of(), withVariable("KERNLIFT_FAST_MATH", "").problems());
    }

    @ParameterizedTest
    @ValueSource(strings = {"kernel", "lambda"})
    void aSettingThatComesTooLateIsReportedOnce(String kind, @TempDir Path folder) {
        String err = new ChildJvm(folder).run(SetsLate.class, kind).err();
        assertContains(err, "kernlift.fastMath was set to \"true\" after", "-Dcom.aparapi.executionMode=GPU");
        assertContains(err, "kernlift.device was set to \"cpu\" after");
        assertEquals(4, err.split("KL404").length, err);
    }

    static final class SetsLate {
        public static void main(String[] arguments) {
            System.setProperty("kernlift.device", "java");
            Kernel kernel = new Kernel() {
                @Override
                public void run() {
                }
            };
            for (int launch = 0; launch < 10_000; launch++) {
                if ("kernel".equals(arguments[0])) {
                    kernel.execute(1);
                } else {
                    Parallel.forEach(1, i -> { });
                }
                System.setProperty("kernlift.fastMath", "true");
                if (launch == 5000) {
                    System.setProperty("com.aparapi.executionMode", "GPU");
                } else if (launch == 100) {
                    System.setProperty("kernlift.device", "cpu");
                }
            }
        }
    }

    @Test
    void disablesOptimisations() {
        assertEquals(List.of(Optimisation.PROOFS, Optimisation.BLOCK), disabledBy("Block, proofs"));
        assertEquals(List.of(Optimisation.OVERLAP, Optimisation.PIN), disabledBy("overlap,pin"));
        assertEquals(List.of(Optimisation.BATCH, Optimisation.FUSE_LOOPS), disabledBy("batch, fuse-loops"));
        assertEquals(List.copyOf(EnumSet.range(Optimisation.FUSE_CHAINS, Optimisation.FUSE_LOOPS)), disabledBy("fuse"));
        assertEquals(List.of(Optimisation.values()), disabledBy("all"));
    }

    @Test
    void listsTheNamesAfterAMisspeltOne() {
        assertContains(problem(withProperty("kernlift.devise", "gpu")),
                "KL400", "kernlift.devise", "kernlift.device, kernlift.fallback, kernlift.fastMath");
        assertContains(problem(withVariable("KERNLIFT_FAST", "1")), "KL400", "KERNLIFT_FAST ", "KERNLIFT_FAST_MATH");
    }

    @Test
    void listsTheValuesAfterAMisspeltOne() {
        Settings settings = withProperty("kernlift.fallback", "Seldom");
        assertEquals(Settings.Fallback.ALL, settings.fallback());
        assertContains(problem(settings), "KL401", "kernlift.fallback", "\"Seldom\"", "all, devices, none");
        assertContains(problem(withVariable("KERNLIFT_FAST_MATH", "ture")), "KERNLIFT_FAST_MATH", "true, false");
        assertContains(problem(withProperty("kernlift.disable", "block,tiles")), "\"tiles\"", "proofs, permute");
        assertContains(problem(withProperty("kernlift.cache", "/caf\uFFFD")), "KL401", "LC_ALL=C.UTF-8");
    }

    @Test
    void anEmptyPropertyLeavesTheVariableInForce() {
        Properties properties = new Properties();
        properties.setProperty("kernlift.fallback", " ");
        assertEquals(Settings.Fallback.NONE, new Settings(properties, Map.of("KERNLIFT_FALLBACK", "none")).fallback());
    }

    @Test
    void warnsOnce(@TempDir Path folder) {
        String err = new ChildJvm(folder).property("kernlift.devise", "gpu").run(ReadTwice.class).err();
        assertEquals(2, err.split("KL400").length, err);
    }

    static final class ReadTwice {
        public static void main(String[] arguments) {
            Settings.get();
            Settings.get();
        }
    }

    private static Settings withProperty(String name, String value) {
        Properties properties = new Properties();
        properties.setProperty(name, value);
        return new Settings(properties, Map.of());
    }

    private static Settings withVariable(String name, String value) {
        return new Settings(new Properties(), Map.of(name, value));
    }

    private static List<Optimisation> disabledBy(String terms) {
        Settings settings = withProperty("kernlift.disable", terms);
        return Arrays.stream(Optimisation.values()).filter(each -> !settings.isEnabled(each)).toList();
    }

    private static String problem(Settings settings) {
        assertEquals(1, settings.problems().size(), settings.problems().toString());
        assertEquals(Diagnostic.Stage.SETTINGS, settings.problems().get(0).stage());
        return settings.problems().get(0).toString();
    }
}
