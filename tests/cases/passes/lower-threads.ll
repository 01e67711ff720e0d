; A SIMD-group's sum becomes a subgroup operation, which the padding threads skip.
; RUN: run --grid 5 --threadgroup 5 --buffer data=u32:3,0 --print data:u32
; CHECK: 3 15

define void @k(ptr addrspace(1) %data) {
  %x = load i32, ptr addrspace(1) %data
  %sum = call i32 @air.simd_sum.u.i32(i32 %x)
  %second = getelementptr i32, ptr addrspace(1) %data, i64 1
  store i32 %sum, ptr addrspace(1) %second
  ret void
}

declare i32 @air.simd_sum.u.i32(i32)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}

; PASS: lower threads
; Input:
;   b0:
;     %v5: i32 = spec { id: 128, default: 0 }
;     %v6: i32 = and %v5, 255
;     %v7: i32 = lshr %v6, 2
;     %v8: i32 = read variable0(data) %v7
;     %v2: i32 = Group(Reduce(Sum), Simdgroup) %v8
;     %v9: i32 = lshr %v6, 2
;     %v10: i32 = add %v9, 1
;     write variable0(data) %v10, %v2
;     return
; Output:
;   b0:
;     %v13: i32 = spec { id: 5, default: 0 }
;     %v14: i1 = icmp ne %v13, 0
;     %v15: i32 = spec { id: 3, default: 64 }
;     %v16: i32 = spec { id: 0, default: 64 }
;     %v17: i32 = spec { id: 1, default: 1 }
;     %v18: i32 = spec { id: 2, default: 1 }
;     %v19: i32 = mul %v16, %v17
;     %v20: i32 = mul %v19, %v18
;     %v21: i32 = read variable1(SubgroupId)
;     %v22: i32 = mul %v21, 32
;     %v23: i32 = read variable2(SubgroupLocalInvocationId)
;     %v24: i32 = or %v22, %v23
;     %v25: i32 = read variable3(dispatch) 6
;     %v26: i32 = read variable3(dispatch) 7
;     %v27: i32 = read variable3(dispatch) 8
;     %v28: <3 x i32> = read variable4(WorkgroupId)
;     %v29: i32 = extractelement %v28, 0
;     %v30: i32 = extractelement %v28, 1
;     %v31: i32 = extractelement %v28, 2
;     %v32: i32 = spec { id: 0, default: 64 }
;     %v33: i32 = spec { id: 1, default: 1 }
;     %v34: i32 = spec { id: 2, default: 1 }
;     %v35: i32 = read variable3(dispatch) 0
;     %v36: i32 = read variable3(dispatch) 1
;     %v37: i32 = read variable3(dispatch) 2
;     %v38: i32 = mul %v29, %v32
;     %v39: i32 = add %v35, %v38
;     %v40: i32 = mul %v30, %v33
;     %v41: i32 = add %v36, %v40
;     %v42: i32 = mul %v31, %v34
;     %v43: i32 = add %v37, %v42
;     %v44: i32 = spec { id: 0, default: 64 }
;     %v45: i32 = spec { id: 1, default: 1 }
;     %v46: i32 = spec { id: 2, default: 1 }
;     %v47: i32 = spec { id: 5, default: 0 }
;     %v48: i1 = icmp ne %v47, 0
;     %v49: i32 = sub %v25, %v39
;     %v50: i32 = GLSL.UMax %v49, 1
;     %v51: i32 = GLSL.UMin %v50, %v44
;     %v52: i32 = select %v48, %v51, %v44
;     %v53: i32 = sub %v26, %v41
;     %v54: i32 = GLSL.UMax %v53, 1
;     %v55: i32 = GLSL.UMin %v54, %v45
;     %v56: i32 = select %v48, %v55, %v45
;     %v57: i32 = sub %v27, %v43
;     %v58: i32 = GLSL.UMax %v57, 1
;     %v59: i32 = GLSL.UMin %v58, %v46
;     %v60: i32 = select %v48, %v59, %v46
;     %v61: i32 = mul %v52, %v56
;     %v62: i32 = mul %v61, %v60
;     %v63: i1 = icmp eq %v20, %v15
;     %v64: i1 = icmp ult %v24, %v62
;     %v65: i1 = xor %v14, true
;     %v66: i1 = and %v65, %v63
;     %v67: i1 = or %v66, %v64
;     branch %v67, b2, b3
;   b2:
;     %v5: i32 = spec { id: 128, default: 0 }
;     %v6: i32 = and %v5, 255
;     %v7: i32 = lshr %v6, 2
;     %v8: i32 = read variable0(data) %v7
;     %v12: i32 = OpGroupNonUniformIAdd(0) 3, %v8
;     %v9: i32 = lshr %v6, 2
;     %v10: i32 = add %v9, 1
;     write variable0(data) %v10, %v12
;     return
;   b3:
;     return
