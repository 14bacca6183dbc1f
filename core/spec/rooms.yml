# Domains that several accounts share. README.md explains the keys.
operations:
  create_room:
    doc: Make a [room](rooms.md) that accounts can share.
    scope: account
    effect: create
    tool: true
    arguments:
      name:
        type: string
        required: true
        max: 200
        operand: NAME
        doc: One that no other of the account's rooms has.
        for_model: A name that no other of your rooms has, up to 200 characters.
      description:
        type: string
        max: 2000
        doc: What the room is for.
        for_model: What the room is for, up to 2,000 characters.
    positional: [name]
    result: NewRoom
    command:
      name: rooms create
      print: new_room
      details: Prints the room's address. Give that as --domain to read and write there.
      example: --account ana rooms create Launch

  list_rooms:
    doc: List this account's rooms.
    scope: account
    effect: read
    result: Rooms
    command:
      name: rooms list
      print: rooms
      details: Each with its address, and this account's role and scope.
      example: --account ana rooms list

  invite_to_room:
    doc: Make a code to join a room with.
    scope: room
    effect: change
    tool: true
    node: InviteArguments
    arguments:
      room_id: &room
        type: room
        required: true
        max: 100
        operand: ROOM
        doc: The room.
        for_model: The id of a room you own.
      scope:
        choices: [read, read_write]
        default: "`read_write`"
        operand: SCOPE
        doc: What the guest may do.
        for_model: "What the guest may do. Default: read_write."
      expires_in_days:
        type: integer
        min: 1
        max: 90
        default: "7"
        doc: How long the code works.
        for_model: 1 to 90. Default 7.
      max_uses:
        type: integer
        min: 1
        max: 1000
        default: "1"
        doc: How many may join with it.
        for_model: How many may join with it, 1 to 1,000. Default 1.
    positional: [room_id]
    result: Invitation
    command:
      name: rooms invite
      print: invitation
      details: The code is shown only this once. ROOM is its id or its address.
      example: --account ana rooms invite $ROOM --scope read

  join_room:
    doc: Join a room.
    scope: room
    effect: change
    tool: true
    arguments:
      code:
        type: name
        required: true
        max: 200
        secret: true
        operand: CODE
        stdin: true
        doc: The invitation's code.
        for_model: The invitation's code.
    positional: [code]
    result: JoinedRoom
    command:
      name: rooms join
      print: joined
      details: With - as CODE, reads standard input, which keeps it from other users.
      example: --account cy rooms join $CODE

  leave_room:
    doc: Leave a room. What the account wrote there stays.
    scope: room
    effect: destroy
    arguments: {room_id: *room}
    positional: [room_id]
    command:
      name: rooms leave
      details: What this account wrote there stays. ROOM is its id or its address.
      example: --account ben rooms leave $ROOM

  list_members:
    doc: List a room's members. It is for the owner.
    scope: room
    effect: read
    arguments: {room_id: *room}
    positional: [room_id]
    result: Members
    command:
      name: rooms members
      print: members
      details: For its owner. ROOM is its id or its address.
      example: --account ana rooms members $ROOM

  remove_member:
    doc: Remove a member from a room. They can return only by a later invitation.
    scope: room
    effect: destroy
    arguments:
      room_id: *room
      account: {type: name, required: true, operand: ACCOUNT, doc: The member.}
    positional: [room_id, account]
    command:
      name: rooms remove
      details: They can return only by a later invitation. ROOM is its id or its address.
      example: --account ana rooms remove $ROOM ben

  list_invites:
    doc: List a room's invitations. Their codes are never given.
    scope: room
    effect: read
    arguments: {room_id: *room}
    positional: [room_id]
    result: Invites
    command:
      name: rooms invites
      print: invitations
      details: For its owner. ROOM is its id or its address.
      example: --account ana rooms invites $ROOM

  revoke_invite:
    doc: Stop an invitation's code from working. Those who have joined with it stay.
    scope: room
    effect: destroy
    arguments:
      invite_id: {type: name, required: true, operand: INVITE_ID, doc: The invitation.}
    positional: [invite_id]
    command: {name: rooms revoke, example: --account ana rooms revoke $INVITE_ID}

  archive_room:
    doc: Close a room for good.
    scope: room
    effect: destroy
    arguments: {room_id: *room}
    positional: [room_id]
    command:
      name: rooms archive
      confirm: true
      details: Needs --yes. Nobody can then read it, and its owner can still erase it.
      example: --account ana rooms archive $ROOM --yes

results:
  NewRoom:
    python: Room
    ruby: Room
    fields:
      room_id: {type: string}
      address: {type: string, doc: The room as a `domain`.}
      name: {type: string, optional: true}

  JoinedRoom:
    python: Room
    ruby: Room
    like: NewRoom
    fields:
      scope: {type: string, optional: true}
      already_member: {type: boolean, optional: true}

  Room:
    record: true
    like: NewRoom
    fields:
      description: {type: string, optional: true}
      role: {type: string}
      scope: {type: string, optional: true}
      archived: {type: boolean}

  Rooms:
    list: rooms
    fields:
      rooms: {type: [Room]}

  Invitation:
    fields:
      share_message: {type: string, secret: true, doc: A sentence to send to the guest.}
      invite_id: {type: string, optional: true, doc: What `revoke_invite` takes.}
      join_url: {type: string, optional: true, secret: true}
      code: {type: string, optional: true, secret: true, doc: Whoever holds it can join.}
      scope: {type: string, optional: true}
      room_address: {type: string, optional: true}
      expires_at: {type: string, optional: true, nullable: true}

  Member:
    record: true
    fields:
      account: {type: string}
      role: {type: string}
      scope: {type: string}
      joined_at: {type: string}

  Members:
    list: members
    fields:
      members: {type: [Member]}

  Invite:
    record: true
    fields:
      invite_id: {type: string}
      scope: {type: string}
      max_uses: {type: integer}
      uses: {type: integer}
      expires_at: {type: string}
      revoked: {type: boolean}

  Invites:
    list: invites
    fields:
      invites: {type: [Invite]}
