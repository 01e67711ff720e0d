; A conversion computes a denormal `half` from its bits. The least one is 2^-24, whose bits as a
; `float` are 103 << 23.
; RUN: run --grid 1 --threadgroup 1 --buffer data=u32:1 --print data:u32
; CHECK: 864026624

define void @k(ptr addrspace(1) %data) {
  %half = load half, ptr addrspace(1) %data
  %float = fpext half %half to float
  store float %float, ptr addrspace(1) %data
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}

; PASS: keep denormals
; Input:
;   b0:
;     %v0: ptr addrspace(1) = object0(data)
;     %v1: half = load(align 2) %v0
;     %v2: float = fpext %v1
;     store(align 4) %v0, %v2
;     return
; Output:
;   b0:
;     %v0: ptr addrspace(1) = object0(data)
;     %v1: half = load(align 2) %v0
;     %v2: float = fpext denormals %v1
;     store(align 4) %v0, %v2
;     return
