@group(0) @binding(0) var<storage> size: u32;
@group(0) @binding(1) var<storage> a: array<f32>;
@group(0) @binding(2) var<storage> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> c: array<f32>;
var<workgroup> a_tile: array<array<f32, 16>, 16>;
var<workgroup> b_tile: array<array<f32, 16>, 16>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) at: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let n = size;
    var sum = 0.0;
    for (var t = 0u; t < n; t += 16) {
        a_tile[local.y][local.x] = a[at.y * n + t + local.x];
        b_tile[local.y][local.x] = b[(t + local.y) * n + at.x];
        workgroupBarrier();
        for (var k = 0u; k < 16; k++) {
            sum += a_tile[local.y][k] * b_tile[k][local.x];
        }
        workgroupBarrier();
    }
    c[at.y * n + at.x] = sum;
}
