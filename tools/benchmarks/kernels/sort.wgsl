@group(0) @binding(0) var<storage> length: u32;
@group(0) @binding(1) var<storage> input: array<f32>;
@group(0) @binding(2) var<storage, read_write> output: array<f32>;
var<workgroup> keys: array<f32, 256>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) i: vec3u, @builtin(local_invocation_index) local: u32) {
    let n = length;
    keys[local] = input[i.x];
    workgroupBarrier();
    for (var size = 2u; size <= n; size <<= 1) {
        for (var gap = size >> 1; gap > 0; gap >>= 1) {
            let other = local ^ gap;
            if other > local {
                let low = keys[local];
                let high = keys[other];
                if (low > high) == ((local & size) == 0) {
                    keys[local] = high;
                    keys[other] = low;
                }
            }
            workgroupBarrier();
        }
    }
    output[i.x] = keys[local];
}
