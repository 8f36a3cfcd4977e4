package dev.kernlift.soak;

import com.aparapi.Kernel;
import com.aparapi.Range;
import dev.kernlift.testing.OnDevice;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;

/** JVMs that end while a driver is busy. Each must end promptly, with its own exit code and in silence. */
final class Exits {
    private static final int CODE = 7;
    private static final int TERMINATED = 128 + 15;
    private static final int PATIENCE_SECONDS = 120;
    private static final int LAUNCHERS = 4;
    private static final Logger LOGGER = Logger.getLogger("dev.kernlift");

    /** What the driver is doing. */
    private enum Moment { IN_ENDLESS_KERNEL, AMID_LAUNCHES, AMID_BUILDS }

    private enum Way { EXIT, RETURN, TERMINATE }

    private Exits() {
    }

    /** Ends only when its flag is set, which never happens. */
    static final class Endless extends Kernel {
        private final int[] flag = new int[1];
        private final int[] turns = new int[1];

        @Override
        public void run() {
            while (atomicAdd(flag, 0, 0) == 0) {
                turns[0]++;
            }
        }
    }

    static void exit(int count) throws Exception {
        for (int i = 0; i < count; i++) {
            int moments = Moment.values().length;
            Way way = Way.values()[(i + i / moments) % Way.values().length];
            runChild(Moment.values()[i % moments], way, 30 + i * 97 % 400);
        }
    }

    private static void runChild(Moment moment, Way way, int delayMillis) throws Exception {
        Path folder = Files.createTempDirectory("exits");
        File output = folder.resolve("output").toFile();
        List<String> command = new ArrayList<>(Soak.javaCommand());
        command.addAll(List.of("-XX:ErrorFile=" + folder.resolve("crash"), "-Dkernlift.cache=off",
                Exits.class.getName(), moment.name(), way.name(), Integer.toString(delayMillis)));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output);
        if (moment == Moment.AMID_BUILDS) {
            builder.environment().put("POCL_KERNEL_CACHE", "0");
            builder.environment().put("CUDA_CACHE_DISABLE", "1");
        }
        Process child = builder.start();
        boolean ended = child.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS);
        int expected = way == Way.EXIT ? CODE : way == Way.RETURN ? 0 : TERMINATED;
        String printed = Files.readString(output.toPath());
        if (!ended || child.exitValue() != expected || !printed.isEmpty()) {
            child.destroyForcibly();
            throw new AssertionError(way + " " + moment + " after " + delayMillis + " ms "
                    + (ended ? "gave code " + child.exitValue() : "hangs") + "; see " + folder + "\n" + printed);
        }
        Files.delete(output.toPath());
        Files.delete(folder);
    }

    /** The child. Its arguments are the moment, the way and the delay. */
    public static void main(String[] arguments) throws Exception {
        LOGGER.setLevel(Level.WARNING);
        switch (Moment.valueOf(arguments[0])) {
            case IN_ENDLESS_KERNEL -> {
                Endless kernel = new Endless();
                kernel.flag[0] = 1;
                kernel.execute(Range.create(1));
                kernel.flag[0] = 0;
                keepDoing(() -> kernel.execute(Range.create(1)));
            }
            case AMID_LAUNCHES -> {
                Counter.launchOnce(false);
                for (int i = 0; i < LAUNCHERS; i++) {
                    keepDoing(() -> Threads.launch(1000));
                }
            }
            default -> {
                OnDevice.device();
                keepDoing(() -> Loaders.discardKernels(1));
            }
        }
        Thread.sleep(Integer.parseInt(arguments[2]));
        Way way = Way.valueOf(arguments[1]);
        if (way == Way.EXIT) {
            System.exit(CODE);
        } else if (way == Way.TERMINATE) {
            new ProcessBuilder("sh", "-c", "kill " + ProcessHandle.current().pid()).start();
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    private interface Work {
        void run() throws Exception;
    }

    private static void keepDoing(Work work) {
        Thread thread = new Thread(() -> {
            try {
                while (true) {
                    work.run();
                }
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
