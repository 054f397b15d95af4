//! The limit that the Life engines are measured against: a vector loop over a torus, with no tiles,
//! no sleeping and no bookkeeping.
//!
//! Usage: `bare_life FILE.cells SIDE GENERATIONS`. It prints the population and the seconds spent stepping.

#[cfg(target_arch = "x86_64")]
fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let [side, generations] = [2, 3].map(|i| arguments[i].parse::<usize>().expect("a number"));
    assert!(side % 256 == 0 && is_x86_feature_detected!("avx2"), "this needs whole AVX2 vectors");
    let text = std::fs::read_to_string(&arguments[1]).expect("a plaintext pattern");
    let (mut from, mut to) = (torus::Torus::new(side), torus::Torus::new(side));
    for (y, line) in text.lines().filter(|line| !line.starts_with('!')).enumerate() {
        line.match_indices('O').for_each(|(x, _)| from.set(x, y));
    }
    let start = std::time::Instant::now();
    for _ in 0..generations {
        // SAFETY: the processor has been seen to have AVX2.
        unsafe { from.step(&mut to) };
        std::mem::swap(&mut from, &mut to);
    }
    println!("{} {}", from.population(), start.elapsed().as_secs_f64());
}

#[cfg(not(target_arch = "x86_64"))]
fn main() {
    panic!("this loop is written for AVX2");
}

#[cfg(target_arch = "x86_64")]
mod torus {
    use std::arch::x86_64::*;

    /// A band of this many rows is stepped a column at a time, while it is in the cache.
    const BAND: usize = 32;

    #[derive(Clone, Copy, Default)]
    #[repr(C, align(32))]
    struct Words([u64; 4]);

    /// Rows of bits, in a frame of one row and one vector into which the far edges are copied.
    pub struct Torus {
        side: usize,
        stride: usize,
        vectors: Vec<Words>,
    }

    /// Cells, and the two bits of their sums with the cells on either side.
    type Row = [__m256i; 3];

    impl Torus {
        pub fn new(side: usize) -> Torus {
            let stride = side / 256 + 1;
            Torus { side, stride, vectors: vec![Words::default(); stride * (side + 2) + 1] }
        }

        /// The first vector of a row, counting the frame's.
        fn start(&self, row: usize) -> usize {
            row * self.stride + 1
        }

        pub fn set(&mut self, x: usize, y: usize) {
            let at = self.start(y + 1) + x / 256;
            self.vectors[at].0[x / 64 % 4] |= 1 << (x % 64);
        }

        pub fn population(&self) -> u32 {
            let rows = (1..=self.side).map(|y| &self.vectors[self.start(y)..][..self.stride - 1]);
            rows.flatten().flat_map(|words| words.0).map(u64::count_ones).sum()
        }

        #[target_feature(enable = "avx2")]
        pub fn step(&mut self, next: &mut Torus) {
            let (stride, width) = (self.stride, self.stride - 1);
            for (from, to) in [(self.side, 0), (1, self.side + 1)] {
                let (from, to) = (self.start(from), self.start(to));
                self.vectors.copy_within(from..from + width, to);
            }
            for first in (0..self.side + 2).map(|row| row * stride + 1) {
                self.vectors[first - 1].0[3] = self.vectors[first + width - 1].0[3];
                self.vectors[first + width].0[0] = self.vectors[first].0[0];
            }
            assert_eq!(self.vectors.len(), next.vectors.len());
            let (from, to) = (self.vectors.as_ptr(), next.vectors.as_mut_ptr());
            for top in (0..self.side).step_by(BAND) {
                for mut at in self.start(top)..self.start(top) + width {
                    // SAFETY: every row that is read or written is in the frame, with a vector on each side.
                    unsafe {
                        let (mut above, mut a) = (row(from.add(at)), row(from.add(at + stride)));
                        for _ in 0..BAND / 2 {
                            let (b, below) =
                                (row(from.add(at + 2 * stride)), row(from.add(at + 3 * stride)));
                            to.add(at + stride).cast::<__m256i>().write(decide(a, b, above, a[0]));
                            to.add(at + 2 * stride)
                                .cast::<__m256i>()
                                .write(decide(a, b, below, b[0]));
                            (above, a, at) = (b, below, at + 2 * stride);
                        }
                    }
                }
            }
        }
    }

    /// # Safety
    /// There must be a word before the vector and one after it.
    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn row(vector: *const Words) -> Row {
        // SAFETY: the caller's promise.
        let load = |words| unsafe { _mm256_loadu_si256(vector.cast::<u64>().offset(words).cast()) };
        let centre = load(0);
        let west =
            _mm256_or_si256(_mm256_slli_epi64::<1>(centre), _mm256_srli_epi64::<63>(load(-1)));
        let east =
            _mm256_or_si256(_mm256_srli_epi64::<1>(centre), _mm256_slli_epi64::<63>(load(1)));
        let either = _mm256_xor_si256(west, east);
        let twos = _mm256_or_si256(_mm256_and_si256(west, east), _mm256_and_si256(either, centre));
        [centre, _mm256_xor_si256(either, centre), twos]
    }

    /// The same circuit as gridlab's kernel.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn decide(a: Row, b: Row, third: Row, centre: __m256i) -> __m256i {
        let (xor, or) = (|a, b| _mm256_xor_si256(a, b), |a, b| _mm256_or_si256(a, b));
        let (twos_differ, third_differs) = (xor(a[2], b[2]), xor(b[1], third[1]));
        let ones_vary = or(xor(a[1], b[1]), third_differs);
        let first = xor(or(xor(a[1], twos_differ), ones_vary), _mm256_and_si256(a[2], b[2]));
        let second = xor(xor(ones_vary, twos_differ), third[2]);
        _mm256_and_si256(_mm256_andnot_si256(second, first), or(xor(third_differs, a[1]), centre))
    }
}
