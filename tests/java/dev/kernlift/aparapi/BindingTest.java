package dev.kernlift.aparapi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.aparapi.ProfileInfo;
import com.aparapi.Range;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.opencl.OpenCLPlatform;
import com.aparapi.opencl.OpenCL;
import com.aparapi.opencl.OpenCLAdapter;
import dev.kernlift.Diagnostic;
import dev.kernlift.KernliftException;
import dev.kernlift.internal.chain.Codes;
import dev.kernlift.testing.ChildJvm;
import dev.kernlift.testing.FakeDriver;
import dev.kernlift.testing.OnDevice;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Interfaces bound to hand-written OpenCL C. */
class BindingTest {
    private static final String SOURCE = """
            __kernel void scale(__global const float* in, __global float* out, float factor) {
                int i = get_global_id(0);
                out[i] = factor * in[i];
            }
            __kernel void reverse(__global int* data, __local int* tile, __constant int* offset) {
                tile[get_local_id(0)] = data[get_global_id(0)];
                barrier(CLK_LOCAL_MEM_FENCE);
                data[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)] + offset[0];
            }
            """;

    @OpenCL.Source(SOURCE)
    interface Tools extends OpenCL<Tools> {
        Tools scale(Range range, @GlobalReadOnly("in") float[] in, @GlobalWriteOnly("out") float[] out,
                @Arg("factor") float factor);

        void reverse(Range range, @GlobalReadWrite("data") int[] data, @Local("tile") int[] tile,
                @Constant("offset") int[] offset);

        default Tools twice(float... values) {
            return scale(Range.create(values.length), values, values, 2);
        }
    }

    private static Diagnostic refusal(Executable binding) {
        return assertThrows(KernliftException.class, binding).execution().diagnostics().get(0);
    }

    private static void assertRefused(int code, Executable binding, String... words) {
        Diagnostic diagnostic = refusal(binding);
        assertEquals(code, diagnostic.code(), diagnostic.toString());
        Sandbox.assertContains(diagnostic.cause(), words);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void eachCallCopiesItsArraysAndWaits(boolean sharedMemory) {
        OpenCLDevice device = OpenCLPlatform.getUncachedOpenCLPlatforms().get(0).getOpenCLDevices().get(0);
        device.setSharedMemory(sharedMemory);
        Tools tools = device.bind(Tools.class);
        float[] out = {9, 9, 9};
        assertSame(tools, tools.begin().put(out).scale(Range.create(2), new float[] {1, 2}, out, 3).get(out).end());
        assertArrayEquals(new float[] {3, 6, 9}, out);
        tools.twice(out).twice();
        assertArrayEquals(new float[] {6, 12, 18}, out);
        int[] data = {1, 2, 3, 4};
        tools.reverse(Range.create(4, 2), data, new int[2], new int[] {10});
        assertArrayEquals(new int[] {12, 11, 14, 13}, data);
        assertEquals(List.of(), tools.getProfileInfo());
        assertEquals(Set.of(tools), Set.copyOf(List.of(tools, tools)));

        assertRefused(306, () -> tools.reverse(Range.create(4, 3), data, new int[3], new int[1]), "GROUP_SIZE");
        assertArrayEquals(new int[] {12, 11, 14, 13}, data);
        Sandbox.assertContains(assertThrows(NullPointerException.class,
                () -> tools.scale(Range.create(1), out, null, 1)).getMessage(), "argument out");
        tools.dispose().dispose();
        Sandbox.assertContains(assertThrows(IllegalStateException.class, () -> tools.twice(out)).getMessage(),
                "dispose");
    }

    interface Inline extends OpenCL<Inline> {
        @OpenCL.Kernel("sums[get_global_id(1) * 2 + get_global_id(0)] += b + s + c + i + l + f + d + bytes[0];")
        Inline add(Range range, @GlobalReadWrite("sums") double[] sums, @GlobalReadOnly("bytes") byte[] bytes,
                @Arg("b") byte b, @Arg("s") short s, @Arg("c") char c, @Arg("i") int i, @Arg("l") long l,
                @Arg("f") float f, @Arg("d") double d);
    }

    @Test
    void aKernelsHeaderIsMadeFromItsParameters() {
        double[] sums = {0, 1, 2, 3};
        OnDevice.device().bind(Inline.class).add(Range.create2D(2, 2), sums, new byte[] {-4},
                (byte) -1, (short) -2, '\uffff', -65_528, 1L << 20, 0.5f, 0.25);
        assertArrayEquals(IntStream.range(0, 4).mapToDouble(i -> i + (1 << 20) + 0.75).toArray(), sums);
    }

    interface Scaler extends OpenCL<Scaler> {
        Scaler scale(Range range, @GlobalReadOnly("a") float[] in, @GlobalReadWrite("b") float[] out,
                @Arg("c") float factor);
    }

    @Test
    void theSourceMayComeFromAStreamAsAnEditorSavedIt() {
        byte[] saved = ("\uFEFF" + SOURCE.replace("\n", "\r\n")).getBytes(StandardCharsets.UTF_8);
        float[] out = new float[1];
        OnDevice.device().bind(Scaler.class, new ByteArrayInputStream(saved))
                .scale(Range.create(1), new float[] {4}, out, 2);
        assertEquals(8, out[0]);
    }

    @OpenCL.Resource("kernels/scale.cl")
    interface Elsewhere extends OpenCL<Elsewhere> { }

    interface Unnamed extends OpenCL<Unnamed> {
        Unnamed scale(Range range, @GlobalReadOnly("in") float[] in, float[] out);
    }

    interface Rangeless extends OpenCL<Rangeless> {
        Rangeless scale(@Arg("n") int n);
    }

    interface Misspelt extends OpenCL<Misspelt> {
        Misspelt scales(Range range);
    }

    interface WrongType extends OpenCL<WrongType> {
        WrongType scale(Range range, @GlobalReadOnly("in") float[] in, @GlobalReadWrite("result") double[] out,
                @Arg("factor") float factor);
    }

    interface WrongScalar extends OpenCL<WrongScalar> {
        WrongScalar scale(Range range, @GlobalReadOnly("in") float[] in, @GlobalReadWrite("out") float[] out,
                @Arg("times") int factor);
    }

    interface TooFew extends OpenCL<TooFew> {
        TooFew scale(Range range, @GlobalReadOnly("in") float[] in, @GlobalReadWrite("out") float[] out);
    }

    @Test
    void whatDoesNotFitIsNamedWhenBinding() {
        OpenCLDevice device = OnDevice.device();
        assertRefused(Codes.NO_SOURCE, () -> device.bind(Scaler.class), "Scaler has no OpenCL C");
        assertRefused(Codes.NO_SOURCE, () -> device.bind(Elsewhere.class), "\"kernels/scale.cl\"");
        assertRefused(Codes.BAD_INTERFACE, () -> device.bind(Unnamed.class, SOURCE), "Unnamed.scale", "parameter 3");
        assertRefused(Codes.BAD_INTERFACE, () -> device.bind(Rangeless.class, SOURCE), "not a Range");
        assertRefused(Codes.NO_SUCH_KERNEL, () -> device.bind(Misspelt.class, SOURCE),
                "Misspelt.scales", "has reverse, scale");
        assertRefused(Codes.NO_SUCH_KERNEL, () -> device.bind(Scaler.class, "int helper(void) { return 1; }"),
                "no kernels");
        assertRefused(Codes.ARGUMENT_MISMATCH, () -> device.bind(WrongType.class, SOURCE),
                "double* result", "float* out");
        assertRefused(Codes.ARGUMENT_MISMATCH, () -> device.bind(WrongScalar.class, SOURCE),
                "int times", "float factor");
        assertRefused(Codes.ARGUMENT_MISMATCH, () -> device.bind(TooFew.class, SOURCE),
                "nothing for the kernel's float factor");
    }

    @Test
    void aFailedBuildCarriesTheLogAndTheSavedSource() throws IOException {
        String broken = SOURCE.replace("factor * in", "factro * in");
        Diagnostic diagnostic = refusal(() -> OnDevice.device().bind(Scaler.class, broken));
        Sandbox.assertContains(diagnostic.toString(), "KL460");
        Sandbox.assertContains(diagnostic.log(), "factro");
        assertEquals(broken, Files.readString(Path.of(diagnostic.sourceFile())));
        Files.delete(Path.of(diagnostic.sourceFile()));
    }

    /** Binds to a resource, with groups that the device allows and the built kernel does not. */
    static final class FromResource {
        @OpenCL.Resource("scale.cl")
        interface Stored extends OpenCL<Stored> {
            Stored scale(Range range, @GlobalReadOnly("in") float[] in, @GlobalWriteOnly("out") float[] out,
                    @Arg("factor") float factor);
        }

        public static void main(String[] arguments) {
            float[] out = new float[96];
            float[] in = new float[96];
            in[95] = 4;
            Stored stored = OnDevice.device().bind(Stored.class).scale(OnDevice.device().createRange(96), in, out, 2);
            System.out.print(out[95] + " " + stored.getProfileInfo().stream().map(ProfileInfo::getType).toList());
        }
    }

    @Test
    void aResourceIsFoundAndADerivedGroupShrinksToFit(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("scale.cl"), SOURCE);
        String classPath = String.join(File.pathSeparator,
                ChildJvm.jar().toString(), ChildJvm.locationOf(getClass()).toString(), folder.toString());
        assertEquals("8.0 [W, W, X, R]", new ChildJvm(folder).property("com.aparapi.enableProfiling", true)
                .drivers(new FakeDriver(folder).platform("Acme").gpu("Narrow").kernelGroupLimit(20))
                .start(List.of("-cp", classPath, FromResource.class.getName())).successfulOut());
    }

    @Test
    void anAdapterDoesNothing() {
        OpenCLAdapter<Object> adapter = new OpenCLAdapter<>();
        assertSame(adapter, adapter.put(new int[1]));
        assertEquals(List.of(), adapter.getProfileInfo());
    }
}
