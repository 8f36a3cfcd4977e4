package dev.kernlift.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiscoveryTest {
    @TempDir
    private Path folder;

    /** Prints the devices in the default order. */
    static final class ListDevices {
        public static void main(String[] arguments) {
            Devices.defaultOrder().forEach(device -> System.out.println(device.name()));
        }
    }

    @Test
    void listsEveryTypeOfEveryPlatformBestFirst() {
        FakeDriver driver = new FakeDriver(folder).platform("One").cpu("Cpu").device("Custom", 16)
                .integratedGpu("Integrated").computeUnits(96)
                .platform("Two").gpu("Small").computeUnits(4).gpu("Large").computeUnits(80).accelerator("Card");
        assertEquals("Card\nLarge\nSmall\nIntegrated\nCpu\nCustom\n",
                new ChildJvm(folder).drivers(driver).run(ListDevices.class).successfulOut());
    }
}
