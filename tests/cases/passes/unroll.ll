; A loop of two turns reverses a pair through an array. Once it is unrolled, it needs no array.
; RUN: run --grid 1 --threadgroup 1 --buffer data=u32:5,7 --print data
; CHECK: 7 5

define void @k(ptr addrspace(1) %data) {
entry:
  %pair = alloca <2 x i32>
  br label %turn
turn:
  %i = phi i32 [0, %entry], [%next, %turn]
  %from = getelementptr i32, ptr addrspace(1) %data, i32 %i
  %value = load i32, ptr addrspace(1) %from
  %other = xor i32 %i, 1
  %to = getelementptr i32, ptr %pair, i32 %other
  store i32 %value, ptr %to
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 2
  br i1 %done, label %end, label %turn
end:
  %both = load <2 x i32>, ptr %pair
  store <2 x i32> %both, ptr addrspace(1) %data
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}

; PASS: unroll
; Input:
;   b0:
;     %v0: ptr addrspace(1) = object0(data)
;     %v1: ptr = object1()
;     jump b2(0)
;   b2(%v2: i32):
;     %v3: ptr addrspace(1) = offset(4) %v0, %v2
;     %v4: i32 = load(align 4) %v3
;     %v5: i32 = xor %v2, 1
;     %v6: ptr = offset(4) %v1, %v5
;     store(align 4) %v6, %v4
;     %v8: i32 = add %v2, 1
;     %v9: i1 = icmp eq %v8, 2
;     branch %v9, b3, b2(%v8)
;   b3:
;     %v10: <2 x i32> = load(align 8) %v1
;     store(align 8) %v0, %v10
;     return
; Output:
;   b0:
;     %v0: ptr addrspace(1) = object0(data)
;     %v22: i32 = load(align 4) %v0
;     %v29: ptr addrspace(1) = offset(1) %v0, 4
;     %v14: i32 = load(align 4) %v29
;     %v34: <2 x i32> = construct %v14, %v22
;     store(align 8) %v0, %v34
;     return
