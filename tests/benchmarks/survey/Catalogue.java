package survey;

import com.aparapi.device.Device;
import com.aparapi.internal.kernel.KernelManager;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** The kernels by name. They use only the Aparapi API, so the same classes run on either jar. */
final class Catalogue {
    static final Map<String, Function<Data, Launch>> KERNELS = new LinkedHashMap<>();

    static {
        KERNELS.put("matmul-double", Products::matmulDouble);
        KERNELS.put("matmul-bytes", Products::matmulBytes);
        KERNELS.put("matmul-in-place", Products::matmulInPlace);
        KERNELS.put("matrix-vector", Products::matrixVector);
        KERNELS.put("convolution-layer", Products::convolutionLayer);
        KERNELS.put("lennard-jones", Pairs::lennardJones);
        KERNELS.put("gravity-double", Pairs::gravityDouble);
        KERNELS.put("potential-in-place", Pairs::potentialInPlace);
        KERNELS.put("nbody-interleaved", Pairs::nbodyInterleaved);
        KERNELS.put("k-means", Pairs::kMeans);
        KERNELS.put("rank-sort", Pairs::rankSort);
        KERNELS.put("gaussian-density", Pairs::gaussianDensity);
        KERNELS.put("blur-bytes", Stencils::blurBytes);
        KERNELS.put("halve-image", Stencils::halveImage);
        KERNELS.put("sharpen-colours", Stencils::sharpenColours);
        KERNELS.put("life", Stencils::life);
        KERNELS.put("jacobi-3d", Stencils::jacobi3d);
        KERNELS.put("filter-chars", Stencils::filterChars);
        KERNELS.put("red-black", Stencils::redBlack);
        KERNELS.put("block-matching", Stencils::blockMatching);
        KERNELS.put("transpose", Stencils::transpose);
        KERNELS.put("grey-bytes", Maps::greyBytes);
        KERNELS.put("threshold", Maps::threshold);
        KERNELS.put("add-in-place", Maps::addInPlace);
        KERNELS.put("complex-product", Maps::complexProduct);
        KERNELS.put("particles", Maps::particles);
        KERNELS.put("great-circle", Maps::greatCircle);
        KERNELS.put("gamma", Maps::gamma);
        KERNELS.put("running-sum", Rows::runningSum);
        KERNELS.put("softmax", Rows::softmax);
        KERNELS.put("normalise-short-rows", Rows::normaliseShortRows);
        KERNELS.put("smoothing", Rows::smoothing);
        KERNELS.put("tridiagonal", Rows::tridiagonal);
        KERNELS.put("count-spaces", Rows::countSpaces);
        KERNELS.put("checksums", Rows::checksums);
        KERNELS.put("mandelbrot-double", Irregular::mandelbrotDouble);
        KERNELS.put("collatz", Irregular::collatz);
        KERNELS.put("trial-division", Irregular::trialDivision);
        KERNELS.put("monte-carlo", Irregular::monteCarlo);
        KERNELS.put("binary-search", Irregular::binarySearch);
        KERNELS.put("page-rank", Irregular::pageRank);
        KERNELS.put("bitonic-step", Irregular::bitonicStep);
        KERNELS.put("renderer", Renderer::launch);
        KERNELS.put("totals", Groups::totals);
        KERNELS.put("byte-histogram", Groups::byteHistogram);
        KERNELS.put("wide-histogram", Groups::wideHistogram);
        KERNELS.put("tree-sum", Groups::treeSum);
        KERNELS.put("tiled-by-hand", Groups::tiledByHand);
        KERNELS.put("pull-flat", Twins::pullFlat);
        KERNELS.put("pull-objects", Twins::pullObjects);
        KERNELS.put("matmul-flat", Twins::matmulFlat);
        KERNELS.put("matmul-rows", Twins::matmulRows);
        KERNELS.put("stencil-flat", Twins::stencilFlat);
        KERNELS.put("stencil-rows", Twins::stencilRows);
    }

    private Catalogue() {}

    static boolean isOnGpu() {
        return KernelManager.instance().bestDevice().getType() == Device.TYPE.GPU;
    }
}
