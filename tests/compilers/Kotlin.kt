import dev.kernlift.compilers.Probe
import kotlin.math.abs
import kotlin.math.sqrt

data class Vec(val x: Float, val y: Float = 1f) {
    operator fun plus(other: Vec) = Vec(x + other.x, y + other.y)

    val length: Float get() = sqrt(x * x + y * y)
}

enum class Colour { RED, GREEN, BLUE }

sealed interface Shape

class Square(val side: Int) : Shape

object Dot : Shape

class Leak(private val fails: Boolean) : AutoCloseable {
    override fun close() = check(!fails) { "leak" }
}

@JvmInline
value class Metres(val value: Int)

private fun Int.squared() = this * this

private tailrec fun gcd(a: Int, b: Int): Int = if (b == 0) a else gcd(b, a % b)

/** Everyday Kotlin, with the null checks and helper calls that its compiler adds. */
class Kotlin(private val offset: Int) : Probe() {
    private val table = IntArray(8) { it * 3 }
    private val shapes = arrayOf(Square(3), Dot, null)
    private val held: (Int) -> Int = { it + offset }
    private lateinit var weights: FloatArray

    override fun value(i: Int): Long {
        Leak(i == rejected).use { require(i != rejected) { "item $i is rejected" } }
        var sum = 0L
        for (k in table.indices) sum += table[k] shl (i and 3)
        for (k in i % 5 downTo 0 step 2) sum = sum * 3 + k
        repeat(i % 3) { sum += it.squared() }
        table.forEachIndexed { index, cell -> if (index in 2..i % 7) sum -= cell }
        val (x, y) = Vec(i / 3f) + Vec(weights[i % 2], 2f).copy(y = 0.5f)
        val shape = shapes[i % 3]
        sum += when (shape) {
            is Square -> shape.side
            Dot -> 1
            null -> SCALE
        }
        sum += when (if (i % 2 == 0) Colour.RED else Colour.BLUE) {
            Colour.RED -> 10
            Colour.GREEN, Colour.BLUE -> 20
        }
        sum += (shape as? Square)?.side ?: try { 60 / (i % 4) } catch (e: ArithmeticException) { -1 }
        sum += held(i) + gcd(i, 36) + Metres(i).value.coerceIn(3, 40) + abs(i - 50) + (i.toUInt() / 3u).toInt()
        return sum * 31 + Vec(x, y).length.toBits()
    }

    companion object {
        val SCALE = "four".length

        @JvmStatic
        fun main(args: Array<String>) = Kotlin(7).apply { weights = floatArrayOf(0.25f, 4f) }.verify()
    }
}
