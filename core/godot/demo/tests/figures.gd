extends "level.gd"
## A character's animation state, and a skeleton's feet.

var _skeleton := Skeleton3D.new()
var _feet := GardarikiFeet.new()
## The ankles as they were last drawn.
var _ankles: Array[Vector3] = [Vector3.ZERO, Vector3.ZERO]


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and is_instance_valid(_skeleton) and not _skeleton.get_parent():
		_feet.free()
		_skeleton.free()


## Two legs with bent knees, whose ankles are 0.1 m up. It is in centimetres, and turned to face -Z.
func _give_legs(names: Array) -> void:
	_skeleton.add_bone("Hips")
	_skeleton.set_bone_rest(0, Transform3D(Basis(), Vector3(0, 90, 0)))
	for leg in 2:
		var offsets := [Vector3(15 - 30 * leg, 0, 0), Vector3(0, -40, 8), Vector3(0, -40, -8)]
		for part in 3:
			var bone := _skeleton.add_bone(["Left", "Right"][leg] + names[part])
			_skeleton.set_bone_parent(bone, bone - 1 if part else 0)
			_skeleton.set_bone_rest(bone, Transform3D(Basis(), offsets[part]))
	_skeleton.reset_bone_poses()
	_skeleton.basis = Basis(Vector3.UP, PI).scaled(Vector3.ONE / 100)
	_skeleton.add_child(_feet)
	player.add_child(_skeleton)
	_feet.modification_processed.connect(_note_ankles)


func _note_ankles() -> void:
	for leg in 2:
		_ankles[leg] = _skeleton.global_transform * _skeleton.get_bone_global_pose(3 + 3 * leg).origin


func test_a_foot_stands_on_each_side_of_a_kerb() -> void:
	add(StaticBody3D.new(), box(2, 0.2, 2), Vector3(1, 0.1, 0))
	player.position = Vector3(0.02, 0.21, 0)
	_give_legs(["UpLeg", "Leg", "Foot"])
	await ticks(40, stand)
	check("both are planted", _feet.is_planted(0) and _feet.is_planted(1))
	near("the left ankle's height", _ankles[0].y, 0.1, 0.005)
	near("the right ankle's height", _ankles[1].y, 0.3, 0.005)


func test_legs_of_other_names_are_named() -> void:
	_feet.active = false
	_give_legs(["A", "B", "C"])
	check("it asks for bones", "set `bones`" in _feet.get_problems()[0])
	_feet.bones = ["LeftA", "LeftB", "LeftD"]
	check("it names the wrong one", "LeftD" in _feet.get_problems()[0])
	_feet.bones = ["LeftA", "LeftB", "LeftC"]
	_feet.crouch = 0.3
	_feet.active = true
	await ticks(40, stand)
	near("the named ankle's height", _ankles[0].y, 0.1, 0.005)
	near("the other's, which sinks with the hips", _ankles[1].y, -0.2)


func test_a_character_tells_how_it_moves() -> void:
	await ticks(40, func() -> void: player.walk(Vector2.RIGHT))
	var animation: Dictionary = player.get_animation()
	check("it runs", animation.movement == &"run" and animation.distance > 2)
	near("its speed to the right", animation.velocity.x, 5)
