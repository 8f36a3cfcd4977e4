import com.aparapi.Kernel
import dev.kernlift.Kernlift

inline fun shout(value: Int) = System.out.write(value)

/** Prints where the refusals of inlined code lie. */
class Inlined : Kernel() {
    private val prices = intArrayOf(1, 10)

    override fun run() {
        shout(globalId)
        prices.forEach { Thread.yield() }
    }

    companion object {
        @JvmStatic
        fun main(args: Array<String>) {
            val kernel = Inlined()
            kernel.execute(1)
            for (refusal in Kernlift.lastExecution(kernel).get().diagnostics()) {
                println(refusal.path().joinToString { "${it.fileName}:${it.lineNumber}" })
            }
        }
    }
}
