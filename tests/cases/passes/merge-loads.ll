; Two neighbouring loads of 16 bits become one load of a word.
; RUN: run --grid 1 --threadgroup 1 --buffer data=u16:300,21 --print data:u16
; CHECK: 321 21

define void @k(ptr addrspace(1) %data) {
  %next = getelementptr i16, ptr addrspace(1) %data, i32 1
  %first = load i16, ptr addrspace(1) %data
  %second = load i16, ptr addrspace(1) %next
  %sum = add i16 %first, %second
  store i16 %sum, ptr addrspace(1) %data
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}

; PASS: merge loads
; Input:
;   b0:
;     %v0: ptr addrspace(1) = object0(data)
;     %v1: ptr addrspace(1) = offset(1) %v0, 2
;     %v2: i16 = load(align 2) %v0
;     %v3: i16 = load(align 2) %v1
;     %v4: i16 = add %v2, %v3
;     ThreadgroupBarrier 3, 4
;     store(align 2) %v0, %v4
;     return
; Output:
;   b0:
;     %v0: ptr addrspace(1) = object0(data)
;     %v1: ptr addrspace(1) = offset(1) %v0, 2
;     %v7: i32 = load(align 2) %v0
;     %v8: i16 = trunc %v7
;     %v9: i32 = lshr %v7, 16
;     %v10: i16 = trunc %v9
;     %v4: i16 = add %v8, %v10
;     ThreadgroupBarrier 3, 4
;     store(align 2) %v0, %v4
;     return
