package raytracer;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;

/** Draws spheres of glass, metal and lacquer. Arguments: {@code [WIDTH [FILE [SAMPLES]]]}. */
public final class Main {
    private static final int LARGEST_WIDTH = 8192;
    private static final int MOST_SAMPLES = 65536;

    private Main() {}

    public static void main(String[] args) {
        int width = args.length > 0 ? parse("width", args[0], LARGEST_WIDTH) : 960;
        int height = Math.max(1, width * 9 / 16);
        Path file = Path.of(args.length > 1 ? args[1] : "ray-tracer.png").toAbsolutePath();
        int[] pixels = new int[width * height];
        int samples = args.length > 2 ? parse("number of samples", args[2], MOST_SAMPLES)
                : Device.best().getType() == Device.TYPE.GPU ? 512 : 32;
        Camera camera = Camera.lookingAt(new Vec3(2.6f, 2.5f, 11), new Vec3(0, 0.65f, 0.2f), 0.36f, 0.1f);
        Kernel kernel = new Renderer(Scene.marbles(), camera, pixels, samples);

        // Opened first, so that a mistake in the name does not cost a picture.
        try (OutputStream out = Files.newOutputStream(file)) {
            long start = System.nanoTime();
            kernel.execute(Range.create2D(width, height));
            System.out.printf("Drew %d x %d pixels on %s in %.2f s, the kernel's build included%n", width, height,
                    describe(kernel.getTargetDevice()), (System.nanoTime() - start) / 1e9);
            BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
            image.setRGB(0, 0, width, height, pixels, 0, width);
            ImageIO.write(image, "png", out);
        } catch (IOException e) {
            System.err.println("Cannot write " + file + ": " + e);
            System.exit(1);
        }
        System.out.println("Wrote " + file);
    }

    private static int parse(String what, String text, int most) {
        int number = text.strip().matches("\\d{1,9}") ? Integer.parseInt(text.strip()) : 0;
        if (number < 1 || number > most) {
            System.err.println("The " + what + " must be a whole number from 1 to " + most + ", not '" + text + "'.");
            System.exit(2);
        }
        return number;
    }

    private static String describe(Device device) {
        return device instanceof OpenCLDevice openCl ? openCl.getName() : device.getShortDescription();
    }
}
