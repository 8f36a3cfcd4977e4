import dev.kernlift.compilers.Probe
import scala.annotation.tailrec

case class Vec(x: Float, y: Float = 1f):
  def +(other: Vec): Vec = Vec(x + other.x, y + other.y)
  def length: Float = math.sqrt(x * x + y * y).toFloat

sealed trait Shape:
  def area: Int
  def twice: Int = 2 * area

case class Square(side: Int) extends Shape:
  def area: Int = side * side

case object Dot extends Shape:
  def area: Int = 0

object Numbers:
  val Scale: Int = "four".length
  @tailrec def gcd(a: Int, b: Int): Int = if b == 0 then a else gcd(b, a % b)

/** Everyday Scala, with the modules, closures and ranges that its compiler makes of it. */
class Scala(offset: Int) extends Probe:
  private val table = Array.tabulate(8)(_ * 3)
  private val shapes = Array[Shape](Square(3), Dot, Square(5))
  private val held: Int => Int = _ + offset

  override def value(i: Int): Long =
    if i == rejected then throw IllegalArgumentException(s"item $i is rejected")
    var sum = 0L
    var k = 0
    while k < table.length do
      sum += table(k) << (i & 3)
      k += 1
    for j <- 0 until i % 5 do sum = sum * 3 + j
    sum += (shapes(i % 3) match
      case Square(side) if side > 4 => side
      case square: Square => square.twice
      case Dot => Numbers.Scale)
    val half = if i % 2 == 0 then Some(i / 2) else None
    val (low, high) = (i min 9, math.max(i, 20))
    sum += half.getOrElse(-1) + low * high + held(i) + Numbers.gcd(i, 36)
    for v <- table do sum = sum * 3 + v
    for j <- table.indices do sum ^= table(j) * j
    sum += table.sum + (0 until i % 7).sum + (1 to i % 6).foldLeft(1L)(_ * _)
    sum += Array.fill(3)(i).sum + Array.tabulate(4)(_ * i).apply(i % 4) + Array.fill(2)(i * 0.5f).sum.toLong
    sum += (try 60 / (i % 4) catch case _: ArithmeticException => -1)
    sum * 31 + java.lang.Float.floatToIntBits((Vec(i / 3f) + Vec(0.25f, 2f).copy(y = 0.5f)).length)

object Scala:
  def main(args: Array[String]): Unit = new Scala(7).verify()
