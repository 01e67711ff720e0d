@group(0) @binding(0) var<storage> a: f32;
@group(0) @binding(1) var<storage> x: array<f32>;
@group(0) @binding(2) var<storage, read_write> y: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) i: vec3u) {
    y[i.x] = a * x[i.x] + y[i.x];
}
