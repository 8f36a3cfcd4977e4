package dev.kernlift.internal.device;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeviceChoiceTest {
    private static final List<DeviceInfo> DEVICES = List.of(
            device("gpu-1", "GeForce  RTX 4090", "NVIDIA"),
            device("gpu-1-2", "GeForce  RTX 4090", "NVIDIA"),
            device("gpu-2", "Iris Xe", "Intel"),
            device("cpu-3", "Xeon with GPU accelerator", "Intel"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {
        "gpu | gpu-1 gpu-1-2 gpu-2",
        "cpu,gpu | cpu-3 gpu-1 gpu-1-2 gpu-2",
        "gpu-1 | gpu-1",
        "gpu-1-2 | gpu-1-2",
        "geforce rtx | gpu-1 gpu-1-2",
        "rtx4090 | gpu-1 gpu-1-2",
        "4090 | gpu-1 gpu-1-2",
        "intel | gpu-2 cpu-3",
        "iris,gpu | gpu-2 gpu-1 gpu-1-2",
        "accelerator,cpu | cpu-3",
        "cpu,java,gpu | cpu-3",
        "iris,auto | gpu-2 gpu-1 gpu-1-2 cpu-3",
    })
    void choosesByTypeIdOrName(String setting, String ids) {
        DeviceChoice choice = choose(setting);
        assertEquals(ids, choice.devices().stream().map(DeviceInfo::id).collect(Collectors.joining(" ")));
        assertEquals(List.of(), choice.problems());
        assertTrue(choice.isExplicit());
    }

    @Test
    void takesAllWithoutASetting() {
        DeviceChoice choice = new DeviceChoice(List.of(), DEVICES);
        assertEquals(DEVICES, choice.devices());
        assertFalse(choice.isExplicit() || choice.namesJava());
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "default", "best", "any", "all", "auto,cpu"})
    void leavesTheChoiceToKernlift(String setting) {
        assertEquals(DEVICES, choose(setting).devices());
        assertFalse(choose(setting).isExplicit());
        assertEquals(List.of(), new DeviceChoice(List.of(setting.split(",")[0]), List.of()).problems());
    }

    @ParameterizedTest
    @CsvSource({"gpu-2,true", "iris,true", "gpu,false", "intel,false", "auto,false", "'auto,iris',true"})
    void onlyAnIdOrANameNamesADevice(String setting, boolean names) {
        assertEquals(names, DeviceChoice.names(List.of(setting.split(",")), DEVICES.get(2)));
    }

    @Test
    void keepsAnEmulatorLastUnlessItIsNamed() {
        DeviceInfo emulator = device("gpu-4", "SwiftShader", "Google");
        List<DeviceInfo> ranked = List.of(DEVICES.get(3), emulator);
        assertEquals(ranked, new DeviceChoice(List.of("gpu", "cpu"), ranked).devices());
        assertEquals(emulator, new DeviceChoice(List.of("swift", "cpu"), ranked).devices().get(0));
    }

    @Test
    void takesJavaAsAChoice() {
        DeviceChoice choice = choose("accelerator,java");
        assertTrue(choice.namesJava());
        assertEquals(List.of(), choice.devices());
        assertEquals(List.of(), choice.problems());
    }

    @Test
    void listsTheChoicesWhenNothingMatches() {
        assertEquals(List.of(), choose("accelerator").devices());
        assertContains(choose("accelerator").problems().toString(),
                "KL402", "\"accelerator\"", "no device of that type", "gpu, cpu, accelerator, java", "gpu-2 (Iris Xe)",
                "doctor");
        assertContains(new DeviceChoice(List.of("gpu"), List.of()).problems().toString(), "There is no OpenCL device");
    }

    @Test
    void reportsAMisspeltTermBesideAGoodOne() {
        DeviceChoice choice = choose("gup,cpu");
        assertEquals(DEVICES.subList(3, 4), choice.devices());
        assertContains(choice.problems().toString(), "KL402", "\"gup\"");
    }

    @Test
    void doesNotTakeAnIndexForPartOfAName() {
        for (String index : List.of("0", "3")) {
            assertEquals(List.of(), choose(index).devices());
            assertContains(choose(index).problems().toString(), "KL402", "gpu-2 (Iris Xe)");
        }
    }

    private static DeviceChoice choose(String setting) {
        return new DeviceChoice(List.of(setting.split(",")), DEVICES);
    }

    private static DeviceInfo device(String id, String name, String vendor) {
        return new DeviceInfo(0, "id", id, "type", id.substring(0, 3), "name", name, "vendor", vendor,
                "emulator", String.valueOf("SwiftShader".equals(name)),
                "platformName", "Platform", "platformVersion", "OpenCL 3.0", "maxGroupSize", "1", "maxGroupWidth", "1",
                "maxGroupHeight", "1", "maxGroupDepth", "1", "localMemoryBytes", "0");
    }
}
