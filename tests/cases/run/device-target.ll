; `--target device` takes what the local driver has: here, lavapipe's float atomics.
; RUN: translate --target device --emit-meta -
; CHECK: shaderBufferFloat32AtomicAdd
; RUN: translate --target desktop --emit-meta -
; CHECK-NOT: shaderBufferFloat32AtomicAdd
; RUN: run --grid 10 --threadgroup 4 --buffer 0=f32:1 --print 0
; EACH: targets
; CHECK: 6

define void @k(ptr addrspace(1) %sum) {
  %old = call float @air.atomic.global.add.f32(ptr addrspace(1) %sum, float 0.5, i32 0, i32 2, i1 true)
  ret void
}

declare float @air.atomic.global.add.f32(ptr addrspace(1), float, i32, i32, i1)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write"}
